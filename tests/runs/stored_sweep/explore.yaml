stack: explore
seeds: 2
settings: {preset: paper, steps: 200}
