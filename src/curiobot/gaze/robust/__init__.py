"""The model for real cameras and rooms, which finds out by experiment what its looks cause.

frame_timing   the gate: which frames were taken at rest, and at what pose
saliency       what stands out; `change` and `alignment` find what changed
causal_search  raises `hypotheses` about changes, puts each on `trial`, and heeds `base_rates`
appearance     what buttons look like
selection      where to look next
"""
