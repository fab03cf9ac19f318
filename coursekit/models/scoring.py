"""Which metrics suit which models."""

from collections.abc import Iterable, Sequence

from coursekit import metrics as all_metrics
from coursekit.errors import InputError
from coursekit.metrics import Metric
from coursekit.models.model import Model
from coursekit.models.sample import Sample

Metrics = str | Metric | Iterable[str | Metric] | None


def choose_metrics(metrics: Metrics, models: Sequence[Model], sample: Sample) -> list[Metric]:
    """The metrics asked for, if they suit the models; by default, the usual ones."""
    unsure = [model for model in models if not model.gives_probabilities]
    if metrics is None and sample.classes is None:
        return list(all_metrics.FOR_NUMBERS)
    if metrics is None:
        metrics = ["accuracy", "auc"] + ([] if unsure else ["brier", "log_loss"])
    several = isinstance(metrics, Iterable) and not isinstance(metrics, str)
    chosen = [all_metrics.get(m) for m in (metrics if several else [metrics])]  # type: ignore[union-attr, arg-type]
    if len({metric.name for metric in chosen}) < max(len(chosen), 1):
        raise InputError("Give one or more metrics, each with a name of its own.")
    for metric in chosen:
        if metric.needs != "number" and sample.classes is None:
            raise InputError(
                f"{metric.name} scores a classifier, but {models[0]} predicts numbers. "
                "Use mse, rmse, mae or r2."
            )
        if metric.needs == "probability" and unsure:
            raise InputError(
                f"{metric.name} needs probabilities, which {unsure[0]} does not give. "
                "Use accuracy or auc, or wrap the estimator in CalibratedClassifierCV."
            )
    return chosen


def choose_metric(metric: str | Metric | None, models: Sequence[Model], sample: Sample) -> Metric:
    """One metric: by default the MSE of a regression or the accuracy of a classifier."""
    return choose_metrics(None if metric is None else [metric], models, sample)[0]
