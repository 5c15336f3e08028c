"""The part of their documentation that the two networks share."""

from inspect import cleandoc
from typing import TypeVar

T = TypeVar("T")

_SECTIONS = """
Parameters
----------
hidden_layer_sizes : tuple of int or "auto", default="auto"
    Units in each hidden layer; `()` is logistic or softmax regression. "auto" is
    `(32,)` below 1,000 patients, `(32, 32)` below 8,000 and then `(64, 64)`, widened to
    twice the number of classes.
activation : {"relu", "tanh", "sigmoid"}, default="relu"
    The hidden layers' activation.
dropout : float, default=0.0
    The share of hidden units dropped from each training row.
alpha : float or "auto", default="auto"
    The L2 penalty: training minimises the summed loss plus `alpha / 2` times the
    squared weights, so it is `1 / C` of logistic regression. A number gives the
    textbook network. "auto" chooses it and a temperature on out-of-fold log loss,
    penalises most the inputs that help least, and adds ramps and a linear path.
optimizer : {"adam", "rmsprop", "sgd"}, default="adam"
    The update rule, with Keras's constants. "sgd" has no momentum.
learning_rate : float or "auto", default="auto"
    The first step's rate. "auto" is high for a short run of a small network and
    falls with depth, width and the number of steps.
learning_rate_schedule : {"cosine", "constant"}, default="cosine"
    "cosine" fades the rate to zero over each `fit`. `partial_fit` has no last step,
    so there it fades with the square root of the steps so far.
loss : {"log_loss", "squared_error"}, default="log_loss"
    "squared_error" is the mean squared error of the output probabilities.
init : {"auto", "glorot_uniform", "he_uniform", "zeros"} or float, default="auto"
    The starting weights; a number `a` draws them uniformly from `-a` to `a`.
    Intercepts start at zero, except that "auto", which is otherwise Glorot's rule,
    starts the outputs at the class frequencies.
fit_intercept : bool, default=True
    Whether the layers have intercepts.
batch_size : int, "auto" or None, default="auto"
    Rows in each step; None takes them all. "auto" makes even batches of at most 128
    rows, or 512 from 50,000 rows on.
epochs : int or "auto", default="auto"
    Passes over the rows. "auto" is 50: more where that makes under 120 steps, and
    down to 4 on large tables. With `alpha="auto"` it is up to four times that where
    the inner folds show that the network is still learning.
n_estimators : int or "auto", default="auto"
    Members trained side by side from different starting weights, whose probabilities
    are averaged. "auto" is up to 6, and fewer for large layers or very wide tables.
standardize : bool, default=True
    Whether to standardise each column of numbers, discounting wild values, and to
    clip it smoothly at three standard deviations.
n_bins : int or "auto", default="auto"
    Quantile bins for each column of numbers. A ramp across each is one more input,
    which lets the network follow thresholds and tails; 0 adds no ramp of any kind.
    "auto" is about 8 with `alpha="auto"`, `standardize` and a hidden layer; else 0.
categorical_features : array-like, "from_dtype" or None, default="from_dtype"
    Columns to take as categories though they look like numbers or identifiers: their
    names, their positions or a mask. "from_dtype" takes those of a categorical type.
    Text that is not numbers is always categories.
early_stopping : bool, default=False
    Whether to stop when the validation log loss stalls, and restore the best weights.
validation_fraction : float, default=0.15
    The share of patients that early stopping holds out when there is no `X_val`.
patience : int, default=10
    Epochs without a better validation loss before stopping.
class_weight : dict or "balanced", default=None
    A factor on the sample weights of each class. It shifts the probabilities away
    from the true frequencies; to miss fewer cases, move the threshold instead.
warm_start : bool, default=False
    Whether `fit` goes on from the fitted weights, penalty and scaling.
random_state : int, RandomState or None, default=None
    The seed of the starting weights, the batches, dropout and inner splits. None
    draws a fresh one; no global generator is read or changed.
verbose : bool, default=False
    Whether to show a progress bar with each epoch's loss and accuracy.

Attributes
----------
classes_ : ndarray of shape (n_classes,)
    The labels, sorted.
n_features_in_ : int
    The number of features.
feature_names_in_ : ndarray of shape (n_features,)
    Their names, where `X` had them.
categories_ : list of (ndarray or None)
    Each column's categories, or None for a column of numbers.
typical_patient_ : DataFrame of shape (1, n_features)
    Each column's median or commonest category.
feature_importances_ : ndarray of shape (n_features,)
    How far each column moves the training rows' logits, as shares that sum to 1.
coefs_ : list of ndarray of shape (n_estimators, n_inputs, n_units)
    Each layer's weights. The first layer's inputs are the columns of numbers, then
    the categories, the flags of gaps and the ramps. Two classes share one output.
intercepts_ : list of ndarray of shape (n_estimators, n_units)
    Each layer's intercepts.
linear_coef_ : ndarray of shape (n_inputs, n_outputs) or None
    The linear path: weights from the inputs straight to each member's logits.
linear_share_ : float
    The linear path's share of the logits.
n_iter_ : int
    The epochs run, over all resumed fits.
history_ : dict of list
    For each epoch, the members' mean "loss" (without the penalty) and "accuracy"
    while it trained. With validation rows, also the fitted model's "val_loss", which
    is always log loss, and "val_accuracy".
alpha_ : float
    The penalty in use.
feature_penalties_ : ndarray of shape (n_features,) or None
    With `alpha="auto"`, the mean penalty on each column's weights.
temperature_ : float
    What the output layer in `coefs_` has been divided by, besides being cut to its
    share; 1 unless `alpha="auto"`.
hidden_layer_sizes_ : tuple of int
    The hidden layers in use.
n_estimators_ : int
    The members in use.
activation_ : str
    The activation in use.
batch_size_ : int
    The most rows in a step.
learning_rate_ : float
    The rate in use, before the schedule.
mean_ : ndarray of shape (n_features,) or None
    With `standardize`, each column's centre; NaN for categories.
std_ : ndarray of shape (n_features,) or None
    With `standardize`, each column's spread; NaN for categories.
"""


def with_network_sections(cls: T) -> T:
    """Fill in a docstring's `{sections}`."""
    cls.__doc__ = cleandoc(cls.__doc__ or "").replace("{sections}", _SECTIONS.strip())
    return cls
