"""Runs the calls on standard input against the model folder that is named, and prints their outputs."""

import json
import sys

import tensorflow as tf


def tensor(given):
    if given["Ints"] is not None:
        return tf.constant(given["Ints"], tf.int32, given["Shape"])
    return tf.constant(given["Floats"], tf.float32, given["Shape"])


model = tf.saved_model.load(sys.argv[1])
answers = []
for call in json.load(sys.stdin):
    outputs = model.signatures[call["Signature"]](**{key: tensor(given) for key, given in call["Inputs"].items()})
    answers.append({key: {"Shape": value.shape.as_list(), "Floats": value.numpy().ravel().tolist()} for key, value in outputs.items()})
json.dump(answers, sys.stdout)
