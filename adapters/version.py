"""The one place that states the version. The package's metadata reads it from here."""

VERSION = "0.2.0"
