#include "server/physics/polygon_contact.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <utility>

#include <box2d/b2_block_allocator.h>
#include <box2d/b2_contact.h>
#include <box2d/b2_polygon_shape.h>

#include "protocol/system/compiler.hpp"

namespace kerf {
namespace {

thread_local bool has_quick_contacts = false;

using Lanes = float __attribute__((vector_size(4 * sizeof(float))));

struct FourPoints {
  Lanes x;
  Lanes y;

  KERF_ALWAYS_INLINE static FourPoints at(const b2Vec2* points) {
    std::array<Lanes, 2> pairs{};
    std::memcpy(pairs.data(), points, sizeof pairs);
    return {__builtin_shufflevector(pairs[0], pairs[1], 0, 2, 4, 6),
            __builtin_shufflevector(pairs[0], pairs[1], 1, 3, 5, 7)};
  }
};

/// One polygon's edges against the other polygon.
struct Sides {
  const b2PolygonShape& owner;
  const b2PolygonShape& other;
  b2Transform to_owner;  // From the other's frame.

  /// How far all of the other lies outside an edge.
  [[nodiscard]] KERF_ALWAYS_INLINE float gap_at(int edge) const {
    const b2Vec2 normal = b2MulT(to_owner.q, owner.m_normals[edge]);
    float least = b2_maxFloat;
    for (int i = 0; i < other.m_count; ++i) least = std::min(least, b2Dot(normal, other.m_vertices[i]));
    return least + b2Dot(owner.m_normals[edge], to_owner.p - owner.m_vertices[edge]);
  }

  /// The widest such gap, and its edge.
  [[nodiscard]] KERF_ALWAYS_INLINE std::pair<float, int> widest_gap() const {
    std::array<float, b2_maxPolygonVertices> gaps;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const auto [sine, cosine] = to_owner.q;
    for (int first = 0; first < owner.m_count; first += 4) {
      const FourPoints normals = FourPoints::at(owner.m_normals + first);
      const FourPoints corners = FourPoints::at(owner.m_vertices + first);
      const FourPoints turned{cosine * normals.x + sine * normals.y, cosine * normals.y - sine * normals.x};
      Lanes least = Lanes{} + b2_maxFloat;
      for (int i = 0; i < other.m_count; ++i) {
        const Lanes depth = turned.x * other.m_vertices[i].x + turned.y * other.m_vertices[i].y;
        least = depth < least ? depth : least;
      }
      least += normals.x * (to_owner.p.x - corners.x) + normals.y * (to_owner.p.y - corners.y);
      std::memcpy(&gaps[first], &least, sizeof least);
    }
    float widest = gaps[0];
    int edge = 0;
    for (int i = 1; i < owner.m_count; ++i) {
      edge = gaps[i] > widest ? i : edge;
      widest = std::max(widest, gaps[i]);
    }
    return {widest, edge};
  }

  /// The other's edge that most nearly faces one of the owner's.
  [[nodiscard]] int edge_facing(int edge) const {
    const b2Vec2 normal = b2MulT(to_owner.q, owner.m_normals[edge]);
    float least = b2_maxFloat;
    int facing = 0;
    for (int i = 0; i < other.m_count; ++i) {
      const float alignment = b2Dot(normal, other.m_normals[i]);
      facing = alignment < least ? i : facing;
      least = std::min(least, alignment);
    }
    return facing;
  }
};

int next_vertex(const b2PolygonShape& shape, int vertex) {
  return vertex + 1 == shape.m_count ? 0 : vertex + 1;
}

/// An end of the edge that lies on a face. Box2D carries a point's impulse on while its features stay the
/// same.
struct EdgeEnd {
  b2Vec2 at;        // In its own polygon's frame.
  float along = 0;  // These two are measured from the face's first vertex.
  float above = 0;
  int face_feature = 0;
  int edge_feature = 0;
  bool is_trimmed = false;  // It is where the edge passes a corner of the face.

  void trim(const EdgeEnd& other_end, float limit, int corner, int edge) {
    const float share = (limit - along) / (other_end.along - along);
    *this = {at + share * (other_end.at - at),
             limit,
             above + share * (other_end.above - above),
             corner,
             edge,
             true};
  }
};

// The points of contact are the ends of the facing edge, once that is trimmed to the face's length.
void fill_manifold(b2Manifold& manifold, const Sides& sides, int face, bool owner_is_a, float reach) {
  const int face_end = next_vertex(sides.owner, face);
  const b2Vec2 from = sides.owner.m_vertices[face];
  const b2Vec2 to = sides.owner.m_vertices[face_end];
  const b2Vec2 normal = sides.owner.m_normals[face];
  const b2Vec2 tangent{-normal.y, normal.x};
  const auto end_at = [&](int vertex) {
    const b2Vec2 offset = b2Mul(sides.to_owner, sides.other.m_vertices[vertex]) - from;
    return EdgeEnd{sides.other.m_vertices[vertex], b2Dot(offset, tangent), b2Dot(offset, normal), face,
                   vertex};
  };
  const int edge = sides.edge_facing(face);
  std::array ends{end_at(edge), end_at(next_vertex(sides.other, edge))};
  const bool is_rising = ends[0].along <= ends[1].along;
  EdgeEnd& low = ends[is_rising ? 0 : 1];
  EdgeEnd& high = ends[is_rising ? 1 : 0];
  const float top = b2Dot(to - from, tangent) + reach;
  if (high.along < -reach || low.along > top) return;
  if (low.along < -reach) low.trim(high, -reach, face, edge);
  if (high.along > top) high.trim(low, top, face_end, edge);

  manifold.type = owner_is_a ? b2Manifold::e_faceA : b2Manifold::e_faceB;
  manifold.localNormal = normal;
  manifold.localPoint = 0.5F * (from + to);
  for (const EdgeEnd& end : ends) {
    if (end.above > reach) continue;
    b2ManifoldPoint& point = manifold.points[manifold.pointCount++];
    point.localPoint = end.at;
    point.id.key = static_cast<uint32>(end.face_feature | end.edge_feature << 8 |
                                       (end.is_trimmed ? 1 << 16 : 0) | (owner_is_a ? 0 : 1 << 24));
  }
}

class PolygonContact final : public b2Contact {
 public:
  static void register_type() {
    // Box2D would fill this table at the first contact, with no lock.
    InitializeRegisters();
    s_initialized = true;
    AddType(create, destroy, b2Shape::e_polygon, b2Shape::e_polygon);
  }

  void Evaluate(b2Manifold* manifold, const b2Transform& a, const b2Transform& b) override {
    const auto& shape_a = static_cast<const b2PolygonShape&>(*m_fixtureA->GetShape());
    const auto& shape_b = static_cast<const b2PolygonShape&>(*m_fixtureB->GetShape());
    if (has_quick_contacts) {
      collide_polygons(*manifold, shape_a, a, shape_b, b, parting_edge_);
    } else {
      b2CollidePolygons(manifold, &shape_a, a, &shape_b, b);
    }
  }

 private:
  PolygonContact(b2Fixture* a, b2Fixture* b) : b2Contact{a, 0, b, 0} {}

  static b2Contact* create(b2Fixture* a, int32 /*child*/, b2Fixture* b, int32 /*child*/,
                           b2BlockAllocator* allocator) {
    return new (allocator->Allocate(sizeof(PolygonContact))) PolygonContact{a, b};
  }

  static void destroy(b2Contact* contact, b2BlockAllocator* allocator) {
    allocator->Free(contact, sizeof(PolygonContact));
  }

  int parting_edge_ = 0;
};

// A program's own world may hold contacts that Box2D made earlier, and `destroy` frees those too. So both
// kinds must come from the same size of block, which at these sizes goes in steps of 32 bytes.
static_assert((sizeof(PolygonContact) - 1) / 32 == (sizeof(b2Contact) - 1) / 32);

}  // namespace

QuickContacts::QuickContacts(bool is_on) { has_quick_contacts = is_on; }
QuickContacts::~QuickContacts() { has_quick_contacts = false; }

void register_polygon_contact() {
  [[maybe_unused]] static const bool kIsRegistered = (PolygonContact::register_type(), true);
}

// `parting_edge` counts from 1 through the edges of `a`, and from -1 through those of `b`. In a pile, two
// contacts in three do not touch, and the edge that parted them in the last step nearly always still does.
void collide_polygons(b2Manifold& manifold, const b2PolygonShape& a, const b2Transform& place_a,
                      const b2PolygonShape& b, const b2Transform& place_b, int& parting_edge) {
  manifold.pointCount = 0;
  const float reach = a.m_radius + b.m_radius;
  const auto sides_of = [&](bool is_a) {
    return is_a ? Sides{a, b, b2MulT(place_a, place_b)} : Sides{b, a, b2MulT(place_b, place_a)};
  };
  if (parting_edge != 0 && sides_of(parting_edge > 0).gap_at(std::abs(parting_edge) - 1) > reach) return;

  const std::array sides{sides_of(true), sides_of(false)};
  const auto [gap_a, edge_a] = sides[0].widest_gap();
  const auto [gap_b, edge_b] = sides[1].widest_gap();
  // On a near tie the first has the face, so that it does not change from step to step.
  const bool a_has_face = gap_b <= gap_a + 0.1F * b2_linearSlop;
  const bool are_parted = std::max(gap_a, gap_b) > reach;
  parting_edge = !are_parted ? 0 : a_has_face ? edge_a + 1 : -edge_b - 1;
  if (!are_parted)
    fill_manifold(manifold, sides[a_has_face ? 0 : 1], a_has_face ? edge_a : edge_b, a_has_face, reach);
}

}  // namespace kerf
