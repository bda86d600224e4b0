/* The parts of the screen. */
#pragma once

#include "client/top/top.h"

/* All of it. */
void draw_screen(const Top *top);

void draw_charts(const Top *top);
void draw_table(const Top *top);
/* What stands above and below the apps. */
void draw_energy(const Top *top);
/* An amount of energy, in the unit of the whole list. */
Formatted draw_energy_text(const Top *top, double energy_j);
/* A share of the whole, as a figure and a bar. */
void draw_energy_share(const Top *top, Pen *pen, unsigned ink, double energy_j);
void draw_details(const Top *top);
/* How many lines of the details are out of sight when they are not scrolled. */
int draw_details_hidden_lines(const Top *top);
void draw_help(const Screen *screen);

/* A bar's height, of `most` eighths. Only nothing is drawn as nothing. */
int draw_bar_eighths(double share, int most);
