"""What one guild knows and stores."""
