# How the published gaze model depends on its actor's learning rate:  curiobot sweep examples/sweep.yaml
stack: gaze
seeds: 2
settings:
  preset: paper
  steps: 2000
  som.warmup_steps: 500
grid:
  actor_critic.actor_rate: [0, 0.05]
