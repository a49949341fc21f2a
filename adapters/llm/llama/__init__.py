"""The code that calls llama.cpp. It runs only in a model process."""
