"""Model functions for SciKerasClassifier."""


def dense(
    meta, units=8, dropout=0.0, hidden="tanh", outputs=None, activation="softmax"
):
    import keras

    return keras.Sequential(
        [
            keras.Input(meta["X_shape_"][1:]),
            keras.layers.Flatten(),
            keras.layers.Dense(units, hidden),
            keras.layers.Dropout(dropout),
            keras.layers.Dense(outputs or meta["n_classes_"], activation),
        ]
    )


# A few eager steps take less time than tracing a graph.
QUICK = {
    "epochs": 6,
    "batch_size": 512,
    "optimizer__learning_rate": 0.15,
    "compile__run_eagerly": True,
}
