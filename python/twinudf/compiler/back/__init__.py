"""From IR to Java, CUDA and PTX."""
