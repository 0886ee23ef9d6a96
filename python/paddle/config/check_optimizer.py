"""Finds optimizer settings that have no effect, given the rest of the config.

doc/reference/optimizers.md has the rules that these checks follow.
"""

from paddle.config.no_effect import no_effect, quote_names
from paddle.config.state import ConfigState, Message

OWN_MOMENTUM = ("adam", "adamw", "adamax")
MANUAL_SCHEDULES = ("manual", "pass_manual")
DECAYS = ("learning_rate_decay_a", "learning_rate_decay_b")
METHODS_THAT_READ = {
    "ada_epsilon": ("adagrad", "decayed_adagrad", "rmsprop", "adadelta"),
    "ada_rou": ("decayed_adagrad", "rmsprop", "adadelta"),
    "adam_beta1": OWN_MOMENTUM,
    "adam_beta2": OWN_MOMENTUM,
    "adam_epsilon": ("adam", "adamw"),
    "weight_decay": ("adamw",),
}
# Of v1's OWL-QN and its parameter servers.
NEVER_READ = {
    "l1weight": "give ParamAttr(l1_rate=...)",
    "l2weight": "give settings(regularization=L2Regularization(...))",
    "mini_batch_size": "give batch_size",
    **dict.fromkeys(
        ["l2weight_zero_iter", "c1", "backoff", "owlqn_steps", "max_backoff"], "remove it"
    ),
    "async_lagged_grad_discard_ratio": "remove it",
}


class OptimizerCheck:
    def __init__(self, state: ConfigState) -> None:
        self.state = state
        self.config: Message = state.config.opt_config
        self.method: str = self.config.learning_method
        self.under_method = f"under learning method '{self.method}'"
        self.trained = [p for p in state.model.parameters if not p.is_static]

    def is_changed(self, field: str) -> bool:
        default = self.config.DESCRIPTOR.fields_by_name[field].default_value
        return bool(getattr(self.config, field) != default)

    def ignore(self, field: str, reason: str, advice: str = "remove it") -> None:
        setting = f"{field}={getattr(self.config, field)!r}"
        no_effect(setting, reason, advice, self.state.setting_lines.get(field, ""))

    def ignore_in(
        self, parameters: list[Message], field: str, setting: str, reason: str, advice: str
    ) -> None:
        if not parameters:
            return
        first, state = parameters[0], self.state
        is_default = getattr(first, field) == state.parameter_defaults.get(field)
        line = state.default_lines[field] if is_default else state.parameter_lines[first.name]
        no_effect(f"{setting} ({quote_names(p.name for p in parameters)})", reason, advice, line)

    def check_method(self) -> None:
        for field, methods in METHODS_THAT_READ.items():
            if self.is_changed(field) and self.method not in methods:
                self.ignore(field, self.under_method, f"use {' or '.join(methods)}, or remove it")
        if self.method == "sparse_momentum" and not any(
            p.momentum and (p.sparse_update or p.sparse_remote_update) for p in self.trained
        ):
            no_effect(
                "sparse=True",
                "unless a parameter has both momentum and sparse_update",
                "give the table ParamAttr(sparse_update=True), or remove it",
                self.state.setting_lines["learning_method"],
            )
        if self.method not in OWN_MOMENTUM:
            return
        moving = [p for p in self.trained if p.momentum]
        self.ignore_in(moving, "momentum", "momentum", self.under_method, "give beta1 instead")
        undecayed = [
            p
            for p in self.trained
            if p.decay_rate and not p.decay_rate_l1 and p.num_batches_regularization <= 1
        ]
        advice = "use AdamWOptimizer, MomentumOptimizer or RMSPropOptimizer, or remove it"
        if self.method == "adamw":
            advice = "give weight_decay instead"
        self.ignore_in(undecayed, "decay_rate", "L2 regularization", self.under_method, advice)

    def check_schedule(self) -> None:
        schedule = self.config.learning_rate_schedule
        under_schedule = f"under learning_rate_schedule '{schedule}'"
        given = [field for field in DECAYS if self.is_changed(field)]
        if self.config.learning_rate_args and schedule not in MANUAL_SCHEDULES:
            advice = "choose 'manual' or 'pass_manual', or remove it"
            self.ignore("learning_rate_args", under_schedule, advice)
        if schedule in ("constant", *MANUAL_SCHEDULES):
            for field in given:
                self.ignore(field, under_schedule, "choose one such as 'poly', or remove it")
        elif schedule == "poly" and len(given) == 1:
            advice = f"give both {' and '.join(DECAYS)}, or neither"
            self.ignore(given[0], f"alone {under_schedule}", advice)
        elif schedule == "linear" and not self.config.learning_rate_decay_a:
            advice = "give that, or choose 'constant'"
            self.ignore("learning_rate_schedule", "without learning_rate_decay_a", advice)
        elif schedule in ("exp", "discexp") and self.config.learning_rate_decay_a == 1:
            advice = "give a factor below 1, or choose 'constant'"
            self.ignore("learning_rate_schedule", "while learning_rate_decay_a is 1", advice)
        elif (
            schedule == "cosine" and self.config.learning_rate_decay_b == self.config.learning_rate
        ):
            advice = "give a lower rate to end at, or choose 'constant'"
            reason = "while learning_rate_decay_b equals learning_rate"
            self.ignore("learning_rate_schedule", reason, advice)

        is_flat = schedule == "constant" or (schedule == "poly" and len(given) < len(DECAYS))
        if self.method == "adagrad" and not is_flat:
            advice = "use DecayedAdaGradOptimizer, which follows it, or remove the schedule"
            self.ignore("learning_rate_schedule", self.under_method, advice)

    def check_clipping(self) -> None:
        field = "gradient_clipping_threshold"
        if (common := self.config.gradient_clipping_threshold) < 0:
            self.ignore(field, "below 0", "give a size above 0")
            return
        own = [p for p in self.trained if p.HasField(field)]
        negative = [p for p in own if p.gradient_clipping_threshold < 0]
        self.ignore_in(negative, field, field, "below 0", "give a size above 0")
        if common:
            exempt = [p for p in own if not p.gradient_clipping_threshold]
            reason = f"at 0, where the common one of {common:g} applies"
            self.ignore_in(exempt, field, field, reason, "give float('inf') for no clipping")

    def check_micro_batches(self) -> None:
        if self.config.micro_batch_size >= (whole := self.config.batch_size) > 0:
            self.ignore("micro_batch_size", f"while batch_size is {whole}", "lower or remove it")

    def check_periodic_decay(self) -> None:
        field = "num_batches_regularization"
        periodic = [p for p in self.trained if p.num_batches_regularization > 1]
        if not any(p.decay_rate or p.decay_rate_l1 for p in periodic):
            self.ignore_in(periodic, field, field, "without L1 or L2", "give one, or remove it")

    def check_averaging(self) -> None:
        if self.config.average_window < 0:
            self.ignore("average_window", "below 0", "give a share such as 0.5")
        elif self.config.average_window == 0:
            for field in filter(self.is_changed, ("max_average_window", "do_average_in_cpu")):
                self.ignore(field, "while average_window is 0", "give a share such as 0.5")

    def check_unread(self) -> None:
        for field, advice in NEVER_READ.items():
            if field in self.state.setting_lines and getattr(self.config, field):
                self.ignore(field, "in this trainer", advice)
        period = self.config.num_batches_per_send_parameter
        if self.config.num_batches_per_get_parameter not in (1, period):
            advice = "give num_batches_per_send_parameter"
            self.ignore("num_batches_per_get_parameter", "in this trainer", advice)
        if period == 1:
            reason = "while num_batches_per_send_parameter is 1"
            for field in ("delta_add_rate", "center_parameter_update_method"):
                if self.is_changed(field):
                    self.ignore(field, reason, "raise that, or remove it")


def check_optimizer(state: ConfigState) -> None:
    check = OptimizerCheck(state)
    if state.model.layers and not check.trained:
        return  # As where a config argument freezes the whole network.
    check.check_method()
    check.check_schedule()
    check.check_clipping()
    check.check_micro_batches()
    check.check_periodic_decay()
    check.check_averaging()
    check.check_unread()
    for field in state.unused_defaults:
        if field in ("initial_mean", "initial_std"):
            reason = "since no later parameter takes it, as a helper's weight does not"
            advice = f"give ParamAttr({field}=...)"
        else:
            reason, advice = "since no parameter is made after it", "move it above the layers"
        no_effect(f"the default {field}", reason, advice, state.default_lines[field])
