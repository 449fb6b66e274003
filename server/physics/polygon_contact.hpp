// A contact between two polygons that can find its points more quickly than Box2D's own.
#pragma once

class b2PolygonShape;  // NOLINT(readability-identifier-naming): Box2D's name.
struct b2Manifold;     // NOLINT(readability-identifier-naming): Box2D's name.
struct b2Transform;    // NOLINT(readability-identifier-naming): Box2D's name.

namespace kerf {

/// Has every Box2D world of the program use it from now on. Call it before a world steps; any thread may.
void register_polygon_contact();

/// While one exists that is on, this thread's contacts use collide_polygons. Otherwise they are as Box2D's.
class QuickContacts {
 public:
  explicit QuickContacts(bool is_on);
  QuickContacts(const QuickContacts&) = delete;
  QuickContacts& operator=(const QuickContacts&) = delete;
  ~QuickContacts();
};

/// Gives what b2CollidePolygons gives, but for rounding. It tries four edges at a time, and first of all
/// `parting_edge`, which it keeps up to date: start it at 0. All eight vertices and normals must be finite.
void collide_polygons(b2Manifold& manifold, const b2PolygonShape& a, const b2Transform& place_a,
                      const b2PolygonShape& b, const b2Transform& place_b, int& parting_edge);

}  // namespace kerf
