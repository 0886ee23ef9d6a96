"""Pooling types. They are for `pooling_layer` and for the image poolings."""

__all__ = [
    "AvgPooling",
    "BasePoolingType",
    "CudnnAvgInclPadPooling",
    "CudnnAvgPooling",
    "CudnnMaxPooling",
    "MaxPooling",
    "MaxWithMaskPooling",
    "SquareRootNPooling",
    "SumPooling",
]


class BasePoolingType:
    """The base of the pooling types.

    Args:
        name: the type's name in the config.
    """

    def __init__(self, name: str) -> None:
        self.name = name


class MaxPooling(BasePoolingType):
    """The maximum of each column. On a tie in a sequence, the earliest row takes the gradient.

    Args:
        output_max_index: give that row's number within the batch instead. For prediction only.

    Example:
        pooling_layer(input=words, pooling_type=MaxPooling())
    """

    def __init__(self, output_max_index: bool | None = None) -> None:
        super().__init__("max")
        self.output_max_index = output_max_index


class AvgPooling(BasePoolingType):
    """The sum of n rows, divided by n.

    Args:
        strategy: STRATEGY_SUM divides by 1 instead, and STRATEGY_SQROOTN by sqrt(n).

    Example:
        pooling_layer(input=words, pooling_type=AvgPooling())
    """

    STRATEGY_AVG = "average"
    STRATEGY_SUM = "sum"
    STRATEGY_SQROOTN = "squarerootn"

    def __init__(self, strategy: str = STRATEGY_AVG) -> None:
        super().__init__("average")
        self.strategy = strategy


class SumPooling(AvgPooling):
    """The sum of the rows."""

    def __init__(self) -> None:
        super().__init__(self.STRATEGY_SUM)


class SquareRootNPooling(AvgPooling):
    """The sum of n rows, divided by sqrt(n)."""

    def __init__(self) -> None:
        super().__init__(self.STRATEGY_SQROOTN)


class MaxWithMaskPooling(BasePoolingType):
    """For images: the maximum, and where it was."""

    def __init__(self) -> None:
        super().__init__("max-pool-with-mask")


class CudnnMaxPooling(BasePoolingType):
    """For images: the maximum."""

    def __init__(self) -> None:
        super().__init__("cudnn-max-pool")


class CudnnAvgPooling(BasePoolingType):
    """For images: the mean of the window's cells that lie inside the image."""

    def __init__(self) -> None:
        super().__init__("cudnn-avg-pool")


class CudnnAvgInclPadPooling(BasePoolingType):
    """For images: the mean of all the window's cells, with padding as zeros."""

    def __init__(self) -> None:
        super().__init__("cudnn-avg-incl-pad-pool")
