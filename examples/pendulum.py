import gymnasium
import numpy as np

from curiobot.explore import Explorer

env = gymnasium.make("Pendulum-v1")
explorer = Explorer(env.observation_space, env.action_space, seed=0)

for episode in range(10):
    observation, _ = env.reset(seed=episode)
    explorer.interrupt()  # a reset is not the outcome of an action
    for _ in range(200):
        action = explorer.act(observation)
        following, *_ = env.step(action)
        explorer.learn(observation, action, following)
        observation = following

# Test it on states and actions that it has never met.
env.action_space.seed(0)
predicted, seen = [], []
for episode in range(100, 600):
    observation, _ = env.reset(seed=episode)
    action = env.action_space.sample()
    predicted.append(explorer.predict(observation, action))
    seen.append(env.step(action)[0])
error = np.square(np.subtract(predicted, seen)).mean(axis=0).sum()
print(f"Held-out error: {error / np.var(seen, axis=0).sum():.3%} of predicting the mean's")
