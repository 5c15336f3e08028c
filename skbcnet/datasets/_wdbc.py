"""The Wisconsin Diagnostic Breast Cancer table."""

import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.utils import Bunch


def load_wdbc(*, return_X_y: bool = False) -> Bunch | tuple[pd.DataFrame, pd.Series]:
    """Load the Wisconsin Diagnostic table, with malignant coded as 1."""
    X, benign = load_breast_cancer(return_X_y=True, as_frame=True)
    y = (1 - benign).rename("malignant")
    return (X, y) if return_X_y else Bunch(data=X, target=y)
