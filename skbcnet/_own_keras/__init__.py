"""The user's own Keras model as a classifier."""

from skbcnet._own_keras.classifier import SciKerasClassifier

__all__ = ["SciKerasClassifier"]
