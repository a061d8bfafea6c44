"""Prints the CPU microseconds of Explauto's mean step. explore.py runs it in its own environment.

Arguments: the numbers of senses and motors, and the steps. Its interest tree samples a whole
sensorimotor point, its nearest-neighbour model predicts the senses, and both learn the outcome.
"""

import collections
import collections.abc
import logging
import sys
import time
import warnings

import numpy as np

if __name__ == "__main__":
    collections.MutableMapping = collections.abc.MutableMapping  # it predates Python 3.10
    warnings.simplefilter("ignore")
    logging.disable()
    from explauto import Agent, InterestModel, SensorimotorModel
    from explauto.utils.config import make_configuration

    senses, motors, steps = map(int, sys.argv[1:])
    size = senses + motors
    mix = np.random.default_rng(0).normal(0, 2 / size**0.5, (senses, size))
    conf = make_configuration([-1] * size, [1] * size, [-1] * senses, [1] * senses)
    model = SensorimotorModel.from_configuration(conf, "nearest_neighbor", "default")
    agent = Agent(conf, model, InterestModel.from_configuration(conf, conf.m_dims, "tree"))
    start = time.process_time()
    for _ in range(steps):
        agent.perceive(np.sin(mix @ agent.produce()))
    print((time.process_time() - start) / steps * 1e6)
