"""Print a laid-out program as Java and as CUDA, and compile the CUDA."""
