"""Lengths, in points, and limits that pages share with their figures. Importing it loads no matplotlib."""

POINTS_PER_INCH = 72
POINTS_PER_MM = POINTS_PER_INCH / 25.4

PAGE_WIDTH = 492
PHONE_WIDTH = 246  # drawn this narrow, a figure's text is over 10 pixels high on a phone
FONT_SIZE = 7.5
LINE_HEIGHT = FONT_SIZE * 1.25

MOST_POINTS = 350  # in one scatter plot
