"""MAPIE's two 95% intervals whose width changes with x. Each fits on half of the rows."""

import logging

from sklearn.linear_model import QuantileRegressor
from sklearn.model_selection import train_test_split


def conformal(method, data, new, seed):
    logging.getLogger().setLevel(logging.WARNING)  # MAPIE logs each time that quantiles cross
    X, y = data[new.columns].to_numpy(float), data["y"].to_numpy()
    X_fit, X_check, y_fit, y_check = train_test_split(X, y, test_size=0.5, random_state=seed)
    method.fit(X_fit, y_fit).conformalize(X_check, y_check)
    return method.predict_interval(new.to_numpy(float))[1][:, :, 0].T


def mapie_quantile(data, new, seed, estimator=None):
    from mapie.regression import ConformalizedQuantileRegressor

    estimator = QuantileRegressor(alpha=0) if estimator is None else estimator
    method = ConformalizedQuantileRegressor(estimator, confidence_level=0.95)
    return conformal(method, data, new, seed)


def mapie_normalized(estimator, data, new, seed):
    from mapie.conformity_scores import ResidualNormalisedScore
    from mapie.regression import SplitConformalRegressor

    score = ResidualNormalisedScore(random_state=seed)
    method = SplitConformalRegressor(estimator, 0.95, conformity_score=score, prefit=False)
    return conformal(method, data, new, seed)
