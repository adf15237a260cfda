"""The rules that read a dimension from multiscale spectra."""
