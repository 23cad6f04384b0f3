"""Draws what tmux captured, escape sequences and all, as a terminal would."""

import re
import unicodedata
from dataclasses import dataclass, replace

from PIL import Image, ImageDraw, ImageFont

CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, MARGIN = 9, 18, 15, 10
FONTS = {False: "DejaVuSansMono.ttf", True: "DejaVuSansMono-Bold.ttf"}
THEMES = {"dark": ((216, 219, 226), (22, 24, 30)), "light": ((32, 34, 40), (253, 253, 251))}
BASIC = [(0, 0, 0), (205, 49, 49), (13, 188, 121), (229, 229, 16),
         (36, 114, 200), (188, 63, 188), (17, 168, 205), (229, 229, 229)]
# Terminals draw these themselves, so that they join up. The letters say which sides a line leaves by.
LINES = {"─": "we", "│": "ns", "├": "nse", "┤": "nsw", "╭": "se", "╮": "sw", "╰": "ne", "╯": "nw", "┃": "ns"}
BRAILLE_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


@dataclass(frozen=True)
class Ink:
    foreground: tuple = None
    background: tuple = None
    bold: bool = False
    reverse: bool = False


def palette(index):
    if index < 16:
        return BASIC[index % 8]
    if index >= 232:
        return (8 + 10 * (index - 232),) * 3
    return tuple(level and 55 + 40 * level for level in ((index - 16) // step % 6 for step in (36, 6, 1)))


def apply_codes(ink, text):
    codes = iter(int(code or 0) for code in text.split(";"))
    for code in codes:
        side = "foreground" if code < 40 else "background"
        if code == 0:
            ink = Ink()
        elif code in (1, 22):
            ink = replace(ink, bold=code == 1)
        elif code in (7, 27):
            ink = replace(ink, reverse=code == 7)
        elif code in (38, 48):
            next(codes)
            ink = replace(ink, **{side: palette(next(codes))})
        elif 30 <= code <= 49:
            ink = replace(ink, **{side: BASIC[code % 10] if code % 10 < 8 else None})
    return ink


def cells(capture):
    ink = Ink()
    for row, line in enumerate(capture.splitlines()):
        column = 0
        for codes, character in re.findall(r"\x1b\[([\d;]*)m|(.)", line):
            if not character:
                ink = apply_codes(ink, codes)
                continue
            width = 2 if unicodedata.east_asian_width(character) in "WF" else 1
            yield column, row, width, character, ink
            column += width


def draw_line(pen, x, y, character, colour):
    sides, middle_x, middle_y = LINES[character], x + CELL_WIDTH // 2, y + CELL_HEIGHT // 2
    ends = {"n": (middle_x, y), "s": (middle_x, y + CELL_HEIGHT - 1),
            "w": (x, middle_y), "e": (x + CELL_WIDTH - 1, middle_y)}
    if character in "╭╮╰╯":
        across, down = (1 if "e" in sides else -1), (1 if "s" in sides else -1)
        bend = [(middle_x + across * dx, middle_y + down * dy) for dx, dy in ((0, 3), (1, 1), (3, 0))]
        pen.line([ends[sides[0]], *bend, ends[sides[1]]], colour)
        return
    for side in sides:
        pen.line([(middle_x, middle_y), ends[side]], colour, 3 if character == "┃" else 1)


def draw_glyph(pen, x, y, character, colour, font):
    if character in LINES:
        draw_line(pen, x, y, character, colour)
    elif "⠀" <= character <= "⣿":
        for bit, (across, down) in enumerate(BRAILLE_DOTS):
            left, top = x + int(across * CELL_WIDTH / 2) + 1, y + int(down * CELL_HEIGHT / 4) + 1
            if ord(character) >> bit & 1:
                pen.rectangle([left, top, left + 2, top + 2], colour)
    elif "▁" <= character <= "█":
        top = y + CELL_HEIGHT * (ord("█") - ord(character)) // 8
        pen.rectangle([x, top, x + CELL_WIDTH - 1, y + CELL_HEIGHT - 1], colour)
    else:
        pen.text((x, y), character, colour, font)


def picture(capture, size, theme="dark"):
    foreground, background = THEMES[theme]
    pixels = (size[0] * CELL_WIDTH + 2 * MARGIN, size[1] * CELL_HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", pixels, background)
    pen = ImageDraw.Draw(image)
    fonts = {bold: ImageFont.truetype(name, FONT_SIZE) for bold, name in FONTS.items()}
    for column, row, width, character, ink in cells(capture):
        x, y = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
        colours = (ink.foreground or foreground, ink.background or background)
        colour, fill = reversed(colours) if ink.reverse else colours
        pen.rectangle([x, y, x + width * CELL_WIDTH - 1, y + CELL_HEIGHT - 1], fill)
        draw_glyph(pen, x, y, character, colour, fonts[ink.bold])
    return image


def with_few_colours(images):
    """One palette for all, so that an animation stores only what changes."""
    sheet = Image.new("RGB", (images[0].width, images[0].height * len(images)))
    for number, image in enumerate(images):
        sheet.paste(image, (0, number * image.height))
    sheet = sheet.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    return [sheet.crop((0, number * image.height, image.width, (number + 1) * image.height))
            for number, image in enumerate(images)]
