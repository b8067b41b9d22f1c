"""Trains two small Keras models on noise and exports each, frozen and not, with its answers to one batch.

Usage: python export.py FOLDER
"""

import json
import pathlib
import sys

import keras
import numpy as np
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

TOKENS, WINDOW, FEATURES, CLASSES, BATCH = 40, 8, 4, 5, 9


def network(unroll):
    layers = keras.layers
    phrases, features = keras.Input([WINDOW], dtype="int32"), keras.Input([WINDOW, FEATURES])
    slots = layers.Concatenate()([layers.Embedding(TOKENS, 12)(phrases), features])
    slots = layers.LayerNormalization()(layers.Dense(16, "relu")(slots))
    hidden = layers.Concatenate()(
        [layers.LSTM(16, unroll=unroll)(slots), layers.GRU(8, unroll=True)(slots), layers.GlobalMaxPooling1D()(slots)]
    )
    hidden = layers.Dropout(0.1)(hidden)
    heads = [layers.Dense(1, "sigmoid"), layers.Dense(3, "softplus"), layers.Dense(CLASSES, "softmax")]
    return keras.Model([phrases, features], [head(hidden) for head in heads])


def export(folder, unroll):
    keras.utils.set_random_seed(1)
    random = np.random.default_rng(1)
    batch = [random.integers(TOKENS, size=(BATCH, WINDOW), dtype="int32"), random.random((BATCH, WINDOW, FEATURES), "float32")]
    model = network(unroll)
    model.compile("adam", "mse", run_eagerly=True)
    model.train_on_batch(batch, [random.random((BATCH, n)) for n in (1, 3, CLASSES)])

    inputs = [tf.TensorSpec([None, WINDOW], tf.int32, "phrases"), tf.TensorSpec([None, WINDOW, FEATURES], tf.float32, "features")]

    def save(function, name, module):
        @tf.function(input_signature=inputs)
        def serve(phrases, features):
            risk, lead, classes = function(phrases, features)
            return {"risk": risk[:, 0], "lead": lead, "class": classes}

        tf.saved_model.save(module, str(folder / name), signatures=serve)
        return serve

    trained = tf.function(lambda phrases, features: model([phrases, features]), input_signature=inputs)
    save(convert_variables_to_constants_v2(trained.get_concrete_function()), "frozen", tf.Module())
    owner = tf.Module()
    owner.weights = [variable.value for variable in model.variables]
    answers = save(trained, "unfrozen", owner)(*batch)

    def tensor(array):
        return {"Shape": array.shape, "Ints" if array.dtype == np.int32 else "Floats": array.ravel().tolist()}

    outputs = [answers[key].numpy() for key in ("risk", "lead", "class")]
    (folder / "answers.json").write_text(json.dumps({"Inputs": list(map(tensor, batch)), "Outputs": list(map(tensor, outputs))}))


if __name__ == "__main__":
    export(pathlib.Path(sys.argv[1], "unrolled"), unroll=True)
    export(pathlib.Path(sys.argv[1], "looped"), unroll=False)
