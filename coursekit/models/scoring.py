"""Which metrics suit which models."""

from collections.abc import Iterable, Sequence

from coursekit import metrics as all_metrics
from coursekit.errors import InputError
from coursekit.metrics import Metric
from coursekit.models.model import Model, shared_kind
from coursekit.models.sample import Array, Sample

Metrics = str | Metric | Iterable[str | Metric] | None


# What a classifier's predictions can be, from the least telling to the most.
KINDS = ("class", "ranking", "probability")
# The usual metrics of each kind of numeric response. The first is the one to choose by.
USUAL = {
    "number": all_metrics.FOR_NUMBERS,
    "count": (all_metrics.deviance, all_metrics.rmse, all_metrics.mae),
    "share": (all_metrics.deviance_per_trial, all_metrics.rmse, all_metrics.mae),
}


def gives(predicted: Array, only_classes: bool = False) -> str:
    """What a classifier's predictions turned out to be."""
    if only_classes or predicted.dtype.kind == "i":
        return "class"
    is_outside = predicted.min(initial=0) < -1e-9 or predicted.max(initial=0) > 1 + 1e-9
    return "ranking" if is_outside else "probability"


def choose_metrics(
    metrics: Metrics, models: Sequence[Model], sample: Sample, given: Sequence[str] = ()
) -> list[Metric]:
    """The metrics asked for, if they suit the models; by default, the usual ones.

    Once the models have predicted, `given` says what each of them gave.
    """
    if metrics is None and sample.classes is None:
        return list(USUAL[shared_kind(models)])
    weakest, kind = _weakest(models, sample, given)
    if metrics is None:
        usual = map(all_metrics.get, ["accuracy", "auc", "brier", "log_loss"])
        metrics = [metric for metric in usual if KINDS.index(metric.needs) <= KINDS.index(kind)]
    several = isinstance(metrics, Iterable) and not isinstance(metrics, str)
    chosen = [all_metrics.get(m) for m in (metrics if several else [metrics])]  # type: ignore[union-attr, arg-type]
    if len({metric.name for metric in chosen}) < max(len(chosen), 1):
        raise InputError("Give one or more metrics, each with a name of its own.")
    is_count = sample.classes is None and shared_kind(models) != "share"
    if not is_count and any(metric.loss is all_metrics.deviance.loss for metric in chosen):
        raise InputError(
            "deviance is for counts. Use log_loss for a classifier, or deviance_per_trial for "
            "events out of trials."
        )
    for metric in (metric for metric in chosen if metric.needs != "number"):
        if sample.classes is None:
            raise InputError(
                f"{metric.name} scores a classifier, but {models[0]} predicts numbers. "
                "Use mse, rmse, mae or r2."
            )
        if KINDS.index(metric.needs) > KINDS.index(kind):
            instead = "only classes" if kind == "class" else "scores that are not probabilities"
            raise InputError(
                f"{metric.name} needs probabilities, but {weakest} gives {instead}. Use accuracy"
                f"{'' if kind == 'class' else ' or auc'}, or have it predict probabilities, with "
                "predict_proba or CalibratedClassifierCV."
            )
    return [metric.suiting(sample.classes) for metric in chosen]


def choose_metric(
    metric: str | Metric | None, models: Sequence[Model], sample: Sample, given: Sequence[str] = ()
) -> Metric:
    """One metric to choose by: the MSE, the deviance, the Brier score or, failing that, accuracy.

    Accuracy cannot tell a good model of a rare event from one that never predicts it. A proper
    score can, and the Brier score, unlike the log loss, is not decided by one probability of 0.
    """
    if metric is None and sample.classes is not None:
        metric = "brier" if _weakest(models, sample, given)[1] == "probability" else "accuracy"
    return choose_metrics(None if metric is None else [metric], models, sample, given)[0]


def _weakest(models: Sequence[Model], sample: Sample, given: Sequence[str]) -> tuple[Model, str]:
    """The model whose predictions tell least, and what they are."""
    unsure = "class" if sample.several else "ranking"
    kinds = [(model, "probability" if model.gives_probabilities else unsure) for model in models]
    return min([*kinds, *zip(models, given, strict=False)], key=lambda pair: KINDS.index(pair[1]))
