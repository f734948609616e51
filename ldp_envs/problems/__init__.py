"""The raw Gymnasium environments. They add no noise; users reach them through the private ids."""
