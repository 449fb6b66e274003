#include "server/arenas/arena_svg.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <sstream>

#include <sodium.h>

#include "server/arenas/forms.hpp"
#include "server/game/arena_views.hpp"
#include "server/geometry/measure.hpp"

namespace kerf {
namespace {

// In the picture's pixels.
constexpr double kPageWidth = 960;
constexpr double kCellSide = 160;
constexpr double kCellMargin = 22;
constexpr std::size_t kCellsAcross = 6;

std::string as_xml_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  }
  return escaped;
}

std::string as_base64(ByteView bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
  sodium_bin2base64(text.data(), text.size(), bytes.data(), bytes.size(), sodium_base64_VARIANT_ORIGINAL);
  text.pop_back();
  return text;
}

std::ostream& operator<<(std::ostream& out, Vec2 v) { return out << v.x << ' ' << v.y; }

std::ostream& operator<<(std::ostream& out, Colour colour) {
  return out << '#' << std::hex << std::setw(6) << std::setfill('0') << raw(colour) << std::dec;
}

Extent extent_with(Extent extent, Extent other) {
  return {{std::min(extent.low.x, other.low.x), std::min(extent.low.y, other.low.y)},
          {std::max(extent.high.x, other.high.x), std::max(extent.high.y, other.high.y)}};
}

Extent extent_around(const Ring& ring) {
  const auto bounds = bounds_of(ring);
  return {to_metres(bounds.low), to_metres(bounds.high)};
}

class ArenaDrawing {
 public:
  explicit ArenaDrawing(const Arena& arena) : arena_{arena} {}

  std::string draw() && {
    std::vector<ModelId> models;
    for (std::size_t i = 0; i < arena_.shapes.size(); i += islands_of(arena_, models.back()).size()) {
      models.push_back(static_cast<ModelId>(i));
    }
    const Extent view{{-arena_.size.x / 2, 0}, {arena_.size.x / 2, arena_.size.y}};
    Extent shown = view;
    for (const Spawner& spawner : arena_.spawners) shown = extent_with(shown, spawner.area);
    const Vec2 span = shown.high - shown.low;
    const double scene_height = std::min(kPageWidth, kPageWidth * span.y / span.x + kCellMargin);
    const std::size_t rows = (models.size() + kCellsAcross - 1) / kCellsAcross;
    const double height = scene_height + kCellSide * static_cast<double>(rows);

    out_ << "<svg xmlns='http://www.w3.org/2000/svg' width='" << kPageWidth << "' height='" << height
         << "' font-family='sans-serif' font-size='14' text-anchor='middle' fill-rule='evenodd'>\n"
         << "<rect width='100%' height='100%' fill='#0c0d11'/>\n";
    define_shapes();
    open_panel(shown, {}, {kPageWidth, scene_height});
    draw_scene(view);
    close_panel();
    for (std::size_t i = 0; i < models.size(); ++i) {
      const std::size_t row = i / kCellsAcross;
      draw_cell(models[i], Vec2{static_cast<double>(i % kCellsAcross), static_cast<double>(row)} * kCellSide +
                               Vec2{0, scene_height});
    }
    out_ << "</svg>\n";
    return out_.str();
  }

 private:
  void define_shapes() {
    out_ << "<defs>\n";
    ArenaFiles files;
    files.add(arena_);
    for (const auto& [hash, png] : files.pictures) {
      out_ << "<image id='png" << hash << "' width='1000' height='1000' preserveAspectRatio='none' "
           << "href='data:image/png;base64," << as_base64(*png) << "'/>\n";
    }
    for (std::size_t i = 0; i < arena_.shapes.size(); ++i) {
      const ArenaShape& shape = arena_.shapes[i];
      out_ << "<g id='shape" << i << "' opacity='" << (shape.material.sensor && !shape.sprite ? 0.6 : 1)
           << "'>";
      fill(*shape.shape, shape.colour, shape.sprite, {});
      out_ << "</g>\n";
    }
    out_ << "</defs>\n";
  }

  /// With the sprite, whose extent lies at `pose`; or with the colour if there is none.
  void fill(const Shape& shape, Colour colour, const std::optional<Sprite>& sprite, const Pose& pose) {
    if (!sprite) {
      open_path(shape) << " fill='" << colour << "'/>\n";
      return;
    }
    const Vec2 scale = (sprite->extent.high - sprite->extent.low) * 0.001;
    out_ << "<pattern id='paint" << ++patterns_
         << "' patternUnits='userSpaceOnUse' width='1000' height='1000' "
         << "patternTransform='translate(" << pose.position << ") rotate(" << pose.angle / kRadiansPerDegree
         << ") translate(" << Vec2{sprite->extent.low.x, sprite->extent.high.y} << ") scale("
         << Vec2{scale.x, -scale.y} << ")'><use href='#png" << sprite->hash
         << (sprite->crisp ? "' style='image-rendering:pixelated" : "") << "'/></pattern>";
    open_path(shape) << " fill='url(#paint" << patterns_ << ")'/>\n";
  }

  void draw_line(std::span<const Vec2> points, Colour colour, double width, bool is_dashed) {
    out_ << "<polyline fill='none' stroke-linejoin='round' stroke='" << colour << "' stroke-width='"
         << width * pixel_ << "' points='";
    for (const Vec2 point : points) out_ << point << ' ';
    out_ << "' stroke-dasharray='" << (is_dashed ? Vec2{4, 3} * pixel_ : Vec2{}) << "'/>";
  }

  void draw_joint(const Joint& joint) {
    out_ << "<g class='" << name_of(joint.kind) << "'><title>" << name_of(joint.kind) << ' '
         << as_xml_text(joint.name) << "</title>";
    std::vector<Vec2> ends{joint.a_at};
    if (has_two_points(joint.kind)) ends.push_back(joint.b_at);
    if (joint.kind == JointKind::kRope) {
      draw_line(rope_curve(joint.a_at, joint.b_at, joint.length.value_or(0), arena_.gravity), joint.colour, 3,
                joint.uncuttable);
    } else if (joint.kind == JointKind::kSpring) {
      constexpr int kBends = 12;
      const Vec2 run = joint.b_at - joint.a_at;
      const Vec2 across = Vec2{-run.y, run.x} * (5 * pixel_ / std::max(length(run), pixel_));
      std::vector<Vec2> coil{joint.a_at};
      for (int i = 1; i < kBends; ++i)
        coil.push_back(joint.a_at + run * (1.0 * i / kBends) + across * (i % 2 == 0 ? 1 : -1));
      coil.push_back(joint.b_at);
      draw_line(coil, joint.colour, 2, false);
    } else if (joint.kind == JointKind::kSlider) {
      const Vec2 axis = joint.axis * (1 / length(joint.axis));
      const Range travel = joint.limits.value_or(Range{-2, 2});
      draw_line(std::array{joint.a_at + axis * travel.low, joint.a_at + axis * travel.high}, joint.colour, 2,
                !joint.limits);
    }
    // A ring marks what can turn, and a square what cannot.
    const double radius = (has_two_points(joint.kind) ? 3 : 5) * pixel_;
    const bool turns = joint.kind != JointKind::kWeld && joint.kind != JointKind::kSlider;
    for (const Vec2 end : ends) {
      out_ << "<rect x='" << end.x - radius << "' y='" << end.y - radius << "' width='" << 2 * radius
           << "' height='" << 2 * radius << "' rx='" << (turns ? radius : 0) << "' fill='#14161c' stroke='"
           << joint.colour << "' stroke-width='" << 2 * pixel_ << "'/>";
    }
    out_ << "</g>\n";
  }

  void draw_way(const Place& place) {
    std::vector<Vec2> way{place.at};
    way.insert(way.end(), place.path->to.begin(), place.path->to.end());
    if (place.path->loop) way.push_back(place.at);
    draw_line(way, Colour{0x7cc4ff}, 1.5, true);
  }

  void draw_scene(Extent view) {
    open_box(view) << " fill='" << arena_.background << "'/>\n";
    if (arena_.backdrop) {
      const Rect all{*to_grid(view.low), *to_grid(view.high)};
      fill({{all.low, {all.high.x, all.low.y}, all.high, {all.low.x, all.high.y}}}, {}, arena_.backdrop, {});
    }
    for (const Zone& zone : arena_.zones) {
      open_path({zone.outline}) << " fill='" << zone.colour << "' opacity='0.7'/>\n";
      const Extent extent = extent_around(zone.outline);
      out_ << "<text fill='#fff' y='5' transform='translate(" << (extent.low + extent.high) * 0.5
           << ") scale(" << Vec2{pixel_, -pixel_} << ")'>"
           << as_xml_text(zone.label.empty() ? zone.name : zone.label) << "</text>\n";
    }
    for (const Wall& wall : walls_of(arena_)) fill(wall.shape, wall.colour, wall.sprite, wall.sprite_pose);
    for (const Place& place : arena_.places) {
      out_ << "<g transform='translate(" << place.at << ") rotate(" << place.angle / kRadiansPerDegree
           << ")'>";
      use_model(place.shape);
      draw_dots(place.anchors, 4);
      out_ << "</g>\n";
      if (place.path) draw_way(place);
    }
    for (const PlacedJoint& placed : arena_.joints) draw_joint(placed.joint);
    for (const Spawner& spawner : arena_.spawners) {
      const Vec2 pad{3 * pixel_, 3 * pixel_};
      open_box({spawner.area.low - pad, spawner.area.high + pad})
          << " fill='none' stroke='#ffd23f' stroke-width='" << pixel_ << "' stroke-dasharray='" << pad
          << "'/>\n";
    }
  }

  void draw_cell(ModelId model, Vec2 corner) {
    const auto islands = islands_of(arena_, model);
    Extent extent = extent_around(islands[0].shape->front());
    for (const ArenaShape& island : islands)
      extent = extent_with(extent, extent_around(island.shape->front()));
    open_panel(extent, corner, {kCellSide, kCellSide});
    use_model(model);
    for (const ArenaShape& island : islands) {
      open_path(*island.shape) << " fill='none' stroke='#fff' stroke-width='" << pixel_ / 2 << "'/>\n";
      for (const Ring& ring : *island.shape) draw_dots(ring, 1.5);
    }
    close_panel();
    out_ << "<text fill='#c8ccd8' transform='translate(" << corner + Vec2{kCellSide / 2, kCellSide - 5}
         << ")'>" << as_xml_text(islands[0].name) << "</text>\n";
  }

  /// Within a panel, coordinates are metres with y up, and what falls outside it is cut off.
  void open_panel(Extent shown, Vec2 corner, Vec2 size) {
    const Vec2 span = shown.high - shown.low;
    pixel_ = std::max(span.x / (size.x - 2 * kCellMargin), span.y / (size.y - 2 * kCellMargin));
    out_ << "<svg x='" << corner.x << "' y='" << corner.y << "' width='" << size.x << "' height='" << size.y
         << "'><g transform='translate(" << size * 0.5 << ") scale(" << Vec2{1 / pixel_, -1 / pixel_}
         << ") translate(" << (shown.low + shown.high) * -0.5 << ")'>\n";
  }

  void close_panel() { out_ << "</g></svg>\n"; }

  void use_model(ModelId model) {
    for (std::size_t i = 0; i < islands_of(arena_, model).size(); ++i) {
      out_ << "<use href='#shape" << raw(model) + i << "'/>";
    }
  }

  void draw_dots(std::span<const Point> points, double radius) {
    for (const Point point : points) {
      const Vec2 at = to_metres(point);
      out_ << "<circle cx='" << at.x << "' cy='" << at.y << "' r='" << radius * pixel_ << "' fill='#fff'/>";
    }
  }

  // These two leave the element open for more attributes.
  std::ostream& open_path(const Shape& shape) {
    out_ << "<path d='";
    for (const Ring& ring : shape) {
      for (std::size_t i = 0; i < ring.size(); ++i) out_ << (i == 0 ? 'M' : 'L') << to_metres(ring[i]);
      out_ << 'Z';
    }
    return out_ << '\'';
  }

  std::ostream& open_box(Extent box) {
    return out_ << "<path d='M" << box.low << 'H' << box.high.x << 'V' << box.high.y << 'H' << box.low.x
                << "Z'";
  }

  const Arena& arena_;
  std::ostringstream out_;
  int patterns_ = 0;
  double pixel_ = 1;  // In metres, in the panel that is open.
};

}  // namespace

std::string arena_svg(const Arena& arena) { return ArenaDrawing{arena}.draw(); }

}  // namespace kerf
