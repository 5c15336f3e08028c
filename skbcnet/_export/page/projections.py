"""PCA, the one step that mixes columns and that a page carries."""

import warnings
from math import nan

import numpy as np
from sklearn.decomposition import PCA
from sklearn.impute import KNNImputer

from skbcnet._export.preparation.model import Model
from skbcnet._export.preparation.ranges import Range, Ranges
from skbcnet._export.preparation.steps import Stage, refusal

_CARRIED = (
    "a page carries only StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler, "
    "one PowerTransformer or logarithm, SimpleImputer, MissingIndicator, feature "
    "selectors, PCA and, on unscaled columns, OneHotEncoder, OrdinalEncoder and "
    "TargetEncoder"
)


def refuse_other_stages(model: Model) -> None:
    for name, step, *_ in model.stages:
        if type(step) is not PCA:
            reason = _CARRIED
            if isinstance(step, KNNImputer):
                reason = "it would put every training patient's row into the page"
            remedy = (
                "Fit again without this step, as the network itself scales, encodes "
                "text and takes gaps"
            )
            raise refusal(name, step, f"{reason}. {remedy}")


def only_means(stage: Stage, _: Ranges) -> list[Range]:
    """A PCA remembers no extremes. Each input's mean stands for its median."""
    return [Range(np.array([nan, nan, mean, nan, nan]), 1) for mean in stage.step.mean_]


def components(pca: PCA) -> np.ndarray:
    """The weights `(outputs, inputs)` of the centred inputs, after any whitening."""
    with warnings.catch_warnings(action="ignore"):  # of feature names
        return np.asarray(pca.transform(pca.mean_ + np.eye(pca.n_features_in_))).T
