"""The published model. Read it in the paper's order (its section II-D and Fig. 5).

saliency      edges and motion make the saliency map
fields        neural fields I and II, Eq. 1
inhibition    the gaze posture map, Eq. 2
colliculus    the three inputs of field II, and the saccade that it triggers
actor_critic  Eqs. 3 to 7
reward        the movement-based reward
top_down      from the fovea through the SOM to the actor-critic, and when it learns
"""
