"""The actor that lives in one guild, and the parts that it is made of."""
