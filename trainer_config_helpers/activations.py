"""Activations. Give one to a layer as `act=TanhActivation()`. Below, z is its argument."""

__all__ = [
    "AbsActivation",
    "BReluActivation",
    "BaseActivation",
    "ExpActivation",
    "GeluActivation",
    "IdentityActivation",
    "LinearActivation",
    "LogActivation",
    "ReciprocalActivation",
    "ReluActivation",
    "STanhActivation",
    "SequenceSoftmaxActivation",
    "SigmoidActivation",
    "SiluActivation",
    "SoftReluActivation",
    "SoftSignActivation",
    "SoftmaxActivation",
    "SqrtActivation",
    "SquareActivation",
    "TanhActivation",
]


class BaseActivation:
    """The base of the activations.

    Args:
        name: the `active_type` in the config.
        support_hppl: whether v1's LSTM and GRU kernels had it.
    """

    def __init__(self, name: str, support_hppl: bool) -> None:
        self.name = name
        self.support_hppl = support_hppl

    def __repr__(self) -> str:
        return self.name


class IdentityActivation(BaseActivation):
    """No activation: z"""

    def __init__(self) -> None:
        super().__init__("", False)


class SigmoidActivation(BaseActivation):
    """1 / (1 + exp(-z)), with z clamped to [-40, 13]"""

    def __init__(self) -> None:
        super().__init__("sigmoid", True)


class TanhActivation(BaseActivation):
    """tanh(z)"""

    def __init__(self) -> None:
        super().__init__("tanh", True)


class STanhActivation(BaseActivation):
    """The scaled tanh: 1.7159 tanh(2z / 3)"""

    def __init__(self) -> None:
        super().__init__("stanh", False)


class SoftSignActivation(BaseActivation):
    """z / (1 + |z|)"""

    def __init__(self) -> None:
        super().__init__("softsign", False)


class ReluActivation(BaseActivation):
    """max(z, 0)"""

    def __init__(self) -> None:
        super().__init__("relu", True)


class BReluActivation(BaseActivation):
    """The bounded ReLU: z clamped to [0, 24]"""

    def __init__(self) -> None:
        super().__init__("brelu", False)


class SoftReluActivation(BaseActivation):
    """Softplus: ln(1 + exp(z)), with z clamped to [-40, 40]"""

    def __init__(self) -> None:
        super().__init__("softrelu", False)


class GeluActivation(BaseActivation):
    """z * Phi(z), where Phi is the standard normal distribution function

    Args:
        approximate: use z * (1 + tanh(sqrt(2 / pi) * (z + 0.044715 z^3))) / 2, as GPT-2 does.
    """

    def __init__(self, approximate: bool = False) -> None:
        super().__init__("gelu_tanh" if approximate else "gelu", False)


class SiluActivation(BaseActivation):
    """z / (1 + exp(-z)), also called swish"""

    def __init__(self) -> None:
        super().__init__("silu", False)


class AbsActivation(BaseActivation):
    """|z|"""

    def __init__(self) -> None:
        super().__init__("abs", False)


class SquareActivation(BaseActivation):
    """z * z"""

    def __init__(self) -> None:
        super().__init__("square", False)


class ExpActivation(BaseActivation):
    """exp(z)"""

    def __init__(self) -> None:
        super().__init__("exponential", False)


class LogActivation(BaseActivation):
    """ln(z)"""

    def __init__(self) -> None:
        super().__init__("log", False)


class SqrtActivation(BaseActivation):
    """sqrt(z)"""

    def __init__(self) -> None:
        super().__init__("sqrt", False)


class ReciprocalActivation(BaseActivation):
    """1 / z"""

    def __init__(self) -> None:
        super().__init__("reciprocal", False)


class SoftmaxActivation(BaseActivation):
    """exp(z) / sum(exp(z)) over the row, with z at most 64 below the row's largest"""

    def __init__(self) -> None:
        super().__init__("softmax", False)


class SequenceSoftmaxActivation(BaseActivation):
    """The softmax over the steps of each sequence, for a layer of size 1"""

    def __init__(self) -> None:
        super().__init__("sequence_softmax", False)


LinearActivation = IdentityActivation
