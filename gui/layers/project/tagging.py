"""Tag the selected tweets with an event's name, as one step that Undo takes back."""

from __future__ import annotations

from qgis.core import Qgis, QgsField, QgsVectorLayer

from ....core.errors import TweetAtlasError
from ..writing.columns import TEXT, free_name

TAG_FIELD = "true_event"
# Edits are made on the main thread, so their number is what keeps the window responsive.
MOST_TAGGED_AT_ONCE = 20_000


def tag_selected(layer: QgsVectorLayer, field: str, name: str | None) -> str:
    """Write `name`, or NULL for None, into the layer's edit buffer. Returns the field, a new one for ""."""
    if not 0 < layer.selectedFeatureCount() <= MOST_TAGGED_AT_ONCE:
        raise TweetAtlasError(
            f'Select 1 to {MOST_TAGGED_AT_ONCE:,} tweets of "{layer.name()}" on the map. For more, use '
            "the field calculator."
        )
    if field:
        _check_fits(layer, field, name or "")
    if not (layer.isEditable() or layer.startEditing()):
        raise TweetAtlasError(
            f'"{layer.name()}" cannot be edited. Open its file with Import tweets, or save it as a '
            "GeoPackage, and tag that."
        )
    layer.beginEditCommand("Untag tweets" if name is None else "Tag tweets")
    added = not field and layer.addAttribute(QgsField(free_name(TAG_FIELD, layer.fields().names()), TEXT))
    index = layer.fields().count() - 1 if added else layer.fields().indexOf(field)
    if index < 0 or not all(
        layer.changeAttributeValue(fid, index, name) for fid in layer.selectedFeatureIds()
    ):
        layer.destroyEditCommand()
        raise TweetAtlasError(f'"{layer.name()}" refused the tags. Save it as a GeoPackage, and tag that.')
    layer.endEditCommand()
    return layer.fields().at(index).name()


def _check_fits(layer: QgsVectorLayer, field: str, name: str) -> None:
    fields = layer.fields()
    index = fields.indexOf(field)
    stored = fields.fieldOrigin(index) in (Qgis.FieldOrigin.Provider, Qgis.FieldOrigin.Edit)
    if not stored or fields.at(index).type() != TEXT:
        raise TweetAtlasError(
            f'"{field}" is not a text field of the layer itself. Choose one, or none to have one added.'
        )
    if 0 < fields.at(index).length() < len(name):
        raise TweetAtlasError(f'"{field}" holds {fields.at(index).length()} characters. Give a shorter name.')
