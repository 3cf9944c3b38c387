"""What is predicted, and how a prediction is judged. Nothing here needs torch."""
