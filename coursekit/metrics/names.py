"""What medicine, and scikit-learn, call the metrics."""

import re

SYNONYMS = {
    "recall": "sensitivity tpr true_positive_rate",
    "specificity": "tnr true_negative_rate",
    "precision": "ppv positive_predictive_value",
    "npv": "negative_predictive_value",
    "f1": "f1_score",
    "accuracy": "accuracy_score",
    "error_rate": "misclassification misclassification_rate",
    "auc": "roc_auc auroc c_statistic",
    "brier": "brier_score brier_score_loss",
    "log_loss": "logloss cross_entropy",
    "deviance": "poisson_deviance mean_poisson_deviance",
    "mse": "mean_squared_error",
    "rmse": "root_mean_squared_error",
    "mae": "mean_absolute_error",
    "r2": "r_squared rsquared r2_score r²",
}
MEANINGS = {word: name for name, words in SYNONYMS.items() for word in words.split()}


def usual_name(name: str) -> str:
    """Our name for a metric: "auc" for "ROC AUC"."""
    word = re.sub(r"[\s-]+", "_", name.strip().casefold())
    return MEANINGS.get(word, word)
