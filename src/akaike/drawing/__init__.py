"""What any chart needs: the house style, scales, labels and layouts. It knows nothing of the statistics."""
