stack: gaze
seeds: 2
settings: {preset: paper, steps: 1000, som.warmup_steps: 100}
