"""Export to Keras."""
