"""The paper's model as printed: float64, full weight matrices, no short cuts."""

import math

import cv2
import numpy as np

ROWS, COLUMNS = 37, 47
PLACES = np.indices((ROWS, COLUMNS)).reshape(2, -1).T
GRID = np.indices((10, 10)).reshape(2, -1).T


def gaussian(sigma):
    """Weights between all pairs of units, of integral 1."""
    squared = ((PLACES[:, None] - PLACES[None]) ** 2).sum(axis=-1)
    weights = np.exp(-squared / (2 * sigma**2)) / (2 * math.pi * sigma**2)
    return np.where(weights < 1e-100, 0, weights)  # denormal numbers would slow it unfairly


def truncated_tanh(x):
    return np.maximum(np.tanh(x), 0)


def area(image, rows, columns):
    return cv2.resize(image, (columns, rows), interpolation=cv2.INTER_AREA)


def periphery(frame):
    small = area(frame / 255, 60, 80)
    return (small.max(axis=2) + small.min(axis=2)) / 2


def fovea(frame):
    """Of a 640 x 480 frame."""
    return area(frame[225:255, 305:335] / 255, 10, 10)


def saliency(given, grey, motion):
    sobel = np.hypot(cv2.Sobel(grey, -1, 1, 0), cv2.Sobel(grey, -1, 0, 1))
    combined = area(given.edge_gain * sobel + given.motion_gain * motion, ROWS, COLUMNS)
    return combined / combined.max() if combined.max() > 1e-5 else combined


def field_i_weights(given):
    return gaussian(given.excitation_sigma) - gaussian(given.inhibition_sigma)


def field_ii_weights(given):
    return given.excitation * gaussian(given.excitation_sigma) - given.inhibition


def field(f, drive, lateral, tau):
    return truncated_tanh(f + (-f + drive + lateral) / tau)  # Eq. 1


def posture(memory, pan, tilt, given):
    """The 141 x 141 map, with the gaze in degrees, and the part of it that is in view."""
    row, column = 70 + tilt, 70 - pan
    down, across = (
        np.exp(-((np.arange(141) - at) ** 2) / (2 * given.sigma**2)) for at in (row, column)
    )
    memory = np.clip(memory + (-memory + np.outer(down, across)) / given.tau, 0, 1)  # Eq. 2
    top, left = round(row) - ROWS // 2, round(column) - COLUMNS // 2
    return memory, memory[top : top + ROWS, left : left + COLUMNS]


def som_input(patch):
    return 10 * patch.ravel() / (np.linalg.norm(patch) + 0.5)


def som_winner(weights, x):
    return int(np.linalg.norm(weights - x, axis=1).argmin())


def neighbourhood(winner, sigma):
    return np.exp(-((GRID - GRID[winner]) ** 2).sum(axis=1) / (2 * sigma**2))


def som_update(weights, x, winner, sigma, rate):
    return weights + rate * neighbourhood(winner, sigma)[:, None] * (x - weights)


def som_output(winner, sigma):
    s = neighbourhood(winner, sigma)
    return s / np.linalg.norm(s)


def vote(actor, s):
    return truncated_tanh(actor @ s)  # Eq. 3


def learn(actor, critic, s, a, g, reward, s_next, given):
    td_error = reward + given.discount * (critic @ s_next) - critic @ s  # Eqs. 4 and 5
    critic = critic + given.critic_rate * td_error * s  # Eq. 6
    actor = actor + given.actor_rate * td_error * np.outer((g - a) * g, s)  # Eq. 7
    return actor, critic, td_error


class DenseGaze:
    """The equations in a loop, after the warm-up, with a given SOM."""

    def __init__(self, settings, som, noise):
        self.settings, self.som, self.noise = settings, np.array(som, float), noise
        self.w_i, self.w_ii = field_i_weights(settings.field_i), field_ii_weights(settings.field_ii)
        self.f = self.g = np.zeros(len(PLACES))
        self.memory = np.zeros((141, 141))
        self.actor, self.critic = np.zeros((len(PLACES), 100)), np.zeros(100)
        self.grey, self.since_saccade, self.saccade = None, math.inf, None

    def step(self, frame, pan, tilt):
        given, grey = self.settings, periphery(frame)
        self.since_saccade += 1
        blind = self.grey is None or self.since_saccade == 1
        motion, self.grey = 0 * grey if blind else np.abs(grey - self.grey), grey
        reward = float(motion.max() > given.reward.threshold)

        s = som_output(som_winner(self.som, som_input(fovea(frame))), given.som.output_sigma)
        if self.since_saccade == 2:
            self.actor, self.critic, _ = learn(
                self.actor, self.critic, *self.saccade, reward, s, given.actor_critic
            )
        a = vote(self.actor, s)

        salient = saliency(given.saliency, grey, motion).ravel()
        self.f = field(self.f, salient, self.w_i @ self.f, given.field_i.tau)
        self.memory, ior = posture(self.memory, math.degrees(pan), math.degrees(tilt), given.ior)
        gains = given.field_ii
        drive = gains.bottom_up_gain * self.f - gains.ior_gain * ior.ravel() + gains.vote_gain * a
        self.g = field(self.g, drive + self.noise().ravel(), self.w_ii @ self.g, gains.tau)
        if self.g.max() <= gains.threshold:
            return None
        down, right = PLACES[self.g.argmax()] - (ROWS // 2, COLUMNS // 2)
        self.saccade, self.since_saccade = (s, a, self.g), 0
        self.f = self.g = np.zeros(len(PLACES))
        return pan - math.radians(right), tilt + math.radians(down)
