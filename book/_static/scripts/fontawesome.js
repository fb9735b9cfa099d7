// Replaces the theme's 1.5 MB script of this name. Its icons are drawn as well by its font.
