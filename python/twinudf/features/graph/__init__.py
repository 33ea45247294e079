"""The steps of a workflow, their order, and what they may ask of the engine that runs them."""
