"""What every actor is built on: the base class, threads and timers."""
