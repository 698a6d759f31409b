"""Every string that an annotator sees, in gettext catalogues. `en.po` lists them."""
