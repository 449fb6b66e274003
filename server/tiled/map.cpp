#include "server/tiled/map.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "server/settings/setting.hpp"
#include "server/tiled/document.hpp"
#include "server/tiled/limits.hpp"
#include "server/tiled/tilesets.hpp"

namespace kerf::tiled {
namespace {

/// What a layer hands down to the layers or the objects in it.
struct LayerContext {
  std::string where;
  Vec2 offset;
  std::vector<std::string> words;
  Properties properties;
};

void read_outline(const Json& node, MapObject& object) {
  if (flag_in(node, "ellipse")) object.outline = Outline::kEllipse;
  if (flag_in(node, "capsule")) object.outline = Outline::kCapsule;
  if (flag_in(node, "point")) object.outline = Outline::kPoint;
  if (node.contains("text")) object.outline = Outline::kText;
  const bool is_closed = node.contains("polygon");
  if (!is_closed && !node.contains("polyline")) return;
  object.outline = is_closed ? Outline::kPolygon : Outline::kPolyline;
  const std::span<const Json> points = list_in(node, is_closed ? "polygon" : "polyline");
  if (points.size() > kMaxPoints)
    throw ImportError{"it has more than " + std::to_string(kMaxPoints) + " points"};
  object.points.clear();
  for (const Json& point : points) object.points.push_back({number_in(point, "x"), number_in(point, "y")});
}

std::string object_label(const LayerContext& layer, std::uint32_t id, const std::string& name) {
  return layer.where + ", object " + std::to_string(id) + (name.empty() ? "" : ' ' + in_quotes(name));
}

class MapReader {
 public:
  MapReader(const std::filesystem::path& file, Notes& notes)
      : notes_{notes}, folder_{file.parent_path()}, root_(documents_.read(file, "map")) {}

  Map read() && {
    if (const std::string orientation = text_in(root_, "orientation", "orthogonal");
        orientation != "orthogonal") {
      throw ImportError{"its orientation is " + in_quotes(orientation) +
                        ", and only orthogonal maps can be imported"};
    }
    map_.tile_width = whole_in(root_, "tilewidth");
    map_.size = {map_.tile_width * whole_in(root_, "width"),
                 number_in(root_, "tileheight") * whole_in(root_, "height")};
    if (map_.size.x < 1 || map_.size.y < 1)
      throw ImportError{"it needs a width, height, tilewidth and tileheight above 0"};
    if (list_in(root_, "tilesets").size() > kMaxFiles)
      throw ImportError{"it has more than " + std::to_string(kMaxFiles) + " tilesets"};
    if (flag_in(root_, "infinite"))
      notes_.add("map", "it is infinite, so the view is the size that it was made with");
    map_.properties["background"].value = text_in(root_, "backgroundcolor");
    read_properties(root_, folder_, map_.properties);
    for (const Json& layer : list_in(root_, "layers")) read_layer(layer, {});
    return std::move(map_);
  }

 private:
  // It recurses: a document's depth is bounded when it is read.
  void read_layer(const Json& node, const LayerContext& parent) {
    const std::string where = "layer " + in_quotes(text_in(node, "name"));
    const std::string type = text_in(node, "type");
    const std::optional<LayerContext> layer = within(where, [&] { return open_layer(node, where, parent); });
    if (!layer) return;
    if (type == "group") {
      for (const Json& child : list_in(node, "layers")) read_layer(child, *layer);
    } else if (type == "objectgroup") {
      read_objects(node, *layer);
    } else if (const std::string image = text_in(node, "image"); image.empty()) {
      notes_.leave_out(where, "it has no image");
    } else {
      map_.images.push_back({where, path_from(folder_, image), layer->offset,
                             flag_in(node, "repeatx") || flag_in(node, "repeaty")});
      if (!list_in(node, "properties").empty()) notes_.leave_out(where, "its properties");
    }
  }

  /// Empty if the layer is left out.
  std::optional<LayerContext> open_layer(const Json& node, const std::string& where,
                                         const LayerContext& parent) {
    const std::string type = text_in(node, "type");
    if (type != "group" && type != "objectgroup" && type != "imagelayer") {
      notes_.leave_out(where, "it is a tile layer; draw walls and shapes on an object layer");
      return std::nullopt;
    }
    if (!flag_in(node, "visible", true)) {
      notes_.leave_out(where, "it is hidden, with all that is in it");
      return std::nullopt;
    }
    if (number_in(node, "opacity", 1) != 1) notes_.leave_out(where, "its opacity");
    if (node.contains("tintcolor")) notes_.leave_out(where, "its tint");
    if (number_in(node, "parallaxx", 1) != 1 || number_in(node, "parallaxy", 1) != 1)
      notes_.leave_out(where, "its parallax");
    LayerContext layer = parent;
    layer.where = where;
    layer.offset = layer.offset + Vec2{number_in(node, "offsetx"), number_in(node, "offsety")};
    // Only a short word can name a role.
    layer.words.insert(layer.words.begin(),
                       {text_in(node, "class").substr(0, 15), text_in(node, "name").substr(0, 15)});
    read_properties(node, folder_, layer.properties);
    charge(bytes_of(layer.properties));
    return layer;
  }

  void read_objects(const Json& node, const LayerContext& layer) {
    const std::size_t first = map_.objects.size();
    for (const Json& entry : list_in(node, "objects")) {
      if (++objects_ > kMaxObjects)
        throw ImportError{"it has more than " + std::to_string(kMaxObjects) + " objects"};
      const std::string where = within(
          layer.where, [&] { return object_label(layer, whole_in(entry, "id"), text_in(entry, "name")); });
      MapObject object = within(where, [&] { return object_in(entry, layer); });
      if (object.visible) {
        map_.objects.push_back(std::move(object));
      } else {
        notes_.leave_out(object.where, "it is hidden");
      }
    }
    std::vector<std::size_t> order(map_.objects.size() - first);
    std::iota(order.begin(), order.end(), first);
    if (text_in(node, "draworder", "topdown") == "topdown") {
      std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair{map_.objects[i].position.y, i}; });
    }
    for (std::size_t i = 0; i < order.size(); ++i) map_.objects[order[i]].z_order = first + i;
  }

  MapObject object_in(const Json& node, const LayerContext& layer) {
    const std::string source = text_in(node, "template");
    MapObject object = source.empty() ? MapObject{} : template_in(source);
    read_fields(node, list_in(root_, "tilesets"), folder_, object);
    object.id = whole_in(node, "id");
    object.where = object_label(layer, object.id, object.name);
    object.position = layer.offset + Vec2{number_in(node, "x"), number_in(node, "y")};
    object.layer_words = layer.words;
    if (object.tile) {
      if (object.class_name.empty()) object.class_name = object.tile->class_name;
      if (object.size == Vec2{}) object.size = object.tile->size;
      inherit(object.properties, std::exchange(object.tile->properties, {}));
    } else if (object.size == Vec2{} && object.outline == Outline::kRectangle) {
      object.outline = Outline::kPoint;  // A click with the rectangle tool makes one of these.
    }
    inherit(object.properties, layer.properties);
    charge(bytes_of(object.properties) + object.points.size() * sizeof(Vec2) + object.name.size() +
           object.class_name.size());
    return object;
  }

  /// Changes only the fields that `node` has, since an instance of a template lists only what it overrides.
  void read_fields(const Json& node, std::span<const Json> tilesets, const std::filesystem::path& folder,
                   MapObject& object) {
    object.name = text_in(node, "name", object.name);
    object.class_name = class_in(node, object.class_name);
    object.size = {number_in(node, "width", object.size.x), number_in(node, "height", object.size.y)};
    object.rotation = number_in(node, "rotation", object.rotation);
    object.visible = flag_in(node, "visible", object.visible);
    if (const std::uint32_t gid = whole_in(node, "gid"); gid != 0)
      object.tile = tilesets_.find(gid, tilesets, folder);
    read_outline(node, object);
    read_properties(node, folder, object.properties);
  }

  MapObject template_in(const std::string& source) {
    const std::filesystem::path file = path_from(folder_, source);
    if (const auto known = templates_.find(file); known != templates_.end()) return known->second;
    return within("template " + in_quotes(source), [&] {
      Json document = documents_.read(file, "template");
      const std::span<const Json> tileset{&document["tileset"], 1};
      MapObject object;
      read_fields(document["object"], tileset, file.parent_path(), object);
      return templates_[file] = object;
    });
  }

  void charge(std::size_t bytes) {
    expanded_bytes_ += bytes;
    if (expanded_bytes_ > kMaxExpandedBytes) {
      throw ImportError{"the map's points and properties come to more than " +
                        std::to_string(kMaxExpandedBytes >> 20U) + " MiB"};
    }
  }

  Notes& notes_;
  std::filesystem::path folder_;
  DocumentReader documents_;
  TilesetReader tilesets_{documents_};
  Json root_;
  std::map<std::filesystem::path, MapObject> templates_;
  Map map_;
  std::size_t objects_ = 0;
  std::size_t expanded_bytes_ = 0;
};

}  // namespace

Map read_map(const std::filesystem::path& file, Notes& notes) { return MapReader{file, notes}.read(); }

}  // namespace kerf::tiled
