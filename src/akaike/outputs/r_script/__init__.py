"""`check.R`, which refits the leading models in R. Each kind gives its calls in `kinds/<kind>/r_call.py`."""
