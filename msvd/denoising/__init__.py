"""From checked points to a denoised cloud: screening, components, noise, cloud, in that order."""
