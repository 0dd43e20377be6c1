"""The local web page on which a linguist reviews a rule book."""
