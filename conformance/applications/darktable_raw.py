"""Usage: darktable_raw.py OUT.dng. Writes a small raw file to develop: colour waves and a white disc behind a Bayer filter."""
import struct
import sys
import numpy as np

WIDTH, HEIGHT, WHITE = 384, 256, 4095
y, x = np.mgrid[:HEIGHT, :WIDTH]
colour = x % 2 + y % 2  # red, green or blue
light = 0.25 + 0.2 * np.sin(x / (11 + 6 * colour)) * np.cos(y / (23 - 5 * colour))
light[np.hypot(x - 250, y - 100) < 30] = 1
pixels = (light * WHITE).astype("<u2").tobytes()

BYTE, TEXT, SHORT, LONG, RATIO, SIGNED_RATIO = (1, "B", 1), (2, "B", 1), (3, "H", 1), (4, "I", 1), (5, "I", 2), (10, "i", 2)
TAGS = {
    254: (LONG, [0]), 256: (LONG, [WIDTH]), 257: (LONG, [HEIGHT]), 258: (SHORT, [16]), 259: (SHORT, [1]), 262: (SHORT, [32803]),
    271: (TEXT, b"Test\0"), 272: (TEXT, b"Waves\0"), 273: (LONG, [8]), 277: (SHORT, [1]), 278: (LONG, [HEIGHT]),
    279: (LONG, [len(pixels)]), 33421: (SHORT, [2, 2]), 33422: (BYTE, [0, 1, 1, 2]), 50706: (BYTE, [1, 4, 0, 0]),
    50708: (TEXT, b"Test Waves\0"), 50717: (LONG, [WHITE]),
    50721: (SIGNED_RATIO, [n for m in (324, -154, -50, -97, 188, 4, 6, -20, 106) for n in (m, 100)]),
    50728: (RATIO, [1, 1] * 3), 50778: (SHORT, [21]),
}

body, directory = pixels, struct.pack("<H", len(TAGS))
for tag, ((code, form, parts), values) in TAGS.items():
    data = struct.pack(f"<{len(values)}{form}", *values)
    if len(data) > 4:
        body, data = body + data + bytes(len(data) % 2), struct.pack("<I", 8 + len(body))
    directory += struct.pack("<HHI4s", tag, code, len(values) // parts, data)
with open(sys.argv[1], "wb") as file:
    file.write(b"II*\0" + struct.pack("<I", 8 + len(body)) + body + directory + bytes(4))
