#include "s2_module/geometry.h"

#include <s2/s2builderutil_closed_set_normalizer.h>
#include <s2/s2builderutil_s2point_vector_layer.h>
#include <s2/s2builderutil_s2polygon_layer.h>
#include <s2/s2builderutil_s2polyline_vector_layer.h>
#include <s2/s2builderutil_snap_functions.h>
#include <s2/s2closest_edge_query.h>
#include <s2/s2edge_distances.h>
#include <s2/s2edge_tessellator.h>
#include <s2/s2point_vector_shape.h>
#include <s2/s2projections.h>
#include <s2/s2shapeutil_count_edges.h>
#include <s2/s2winding_operation.h>

#include <algorithm>
#include <deque>

#include "base/limits.h"

namespace nq::s2_module {
namespace {

using geo::Shape;
using geo::ShapeKind;
using Path = std::vector<S2Point>;
using enum S2BooleanOperation::OpType;

// A planar edge never crosses the antimeridian, but the tessellator takes the shorter way: so it gets thirds.
void AppendPlanarEdge(geo::Point from, geo::Point to, Path& path) {
  if (std::abs(from.latitude) == 90 && from.latitude == to.latitude) return;
  const R2Point start(from.longitude, from.latitude);
  const R2Point end(to.longitude, to.latitude);
  const int pieces = std::abs(end.x() - start.x()) < 180 ? 1 : 3;
  for (int i = 0; i < pieces; ++i) {
    Path piece;
    Tessellator().AppendUnprojected(start + (end - start) * i / pieces,
                                    start + (end - start) * (i + 1) / pieces, &piece);
    path.insert(path.end(), piece.begin() + 1, piece.end());
  }
  path.back() = ToVector(to);
  CheckTessellated(path.size());
}

Path ReadPath(const Shape& line, bool planar) {
  Path path;
  for (size_t i = 0; i < line.points.size(); ++i) {
    if (planar && i > 0) {
      AppendPlanarEdge(line.points[i - 1], line.points[i], path);
    } else {
      path.push_back(ToVector(line.points[i]));
    }
  }
  path.erase(std::unique(path.begin(), path.end()), path.end());
  return path;
}

// Adds to the count of vertices that the planar edges of earlier shapes need.
size_t CheckPlanarSize(const Shape& shape, size_t vertices) {
  CheckTessellated(vertices += ReadPath(shape, /*planar=*/true).size());
  for (const Shape& part : shape.parts) vertices = CheckPlanarSize(part, vertices);
  return vertices;
}

// A ring that runs along a map's edge to a pole and back, as Antarctica's does, retraces itself on the globe.
Path WithoutSpikes(const Path& ring) {
  std::deque<S2Point> kept;
  for (const S2Point& vertex : ring) {
    if (kept.size() > 1 && kept[kept.size() - 2] == vertex) {
      kept.pop_back();
    } else {
      kept.push_back(vertex);
    }
  }
  while (kept.size() > 2) {
    if (kept.front() == kept.back() || kept.front() == kept[kept.size() - 2]) {
      kept.pop_back();
    } else if (kept[1] == kept.back()) {
      kept.pop_front();
    } else {
      break;
    }
  }
  return {kept.begin(), kept.end()};
}

Path ReadRing(const Shape& ring, bool planar) {
  if (ring.points.empty()) return S2Loop::kFull();
  Path path = ReadPath(ring, planar);
  path.pop_back();
  return planar ? WithoutSpikes(path) : path;
}

// In square degrees, and negative if the ring is clockwise.
double AreaOnMap(const Shape& ring) {
  double twice = 0;
  for (size_t i = 1; i < ring.points.size(); ++i) {
    const geo::Point a = ring.points[i - 1];
    const geo::Point b = ring.points[i];
    twice += (a.longitude - b.longitude) * (a.latitude + b.latitude - 2 * ring.points[0].latitude);
  }
  return twice / 2;
}

std::unique_ptr<S2Polygon> EmptyPolygon() {
  auto polygon = std::make_unique<S2Polygon>();
  polygon->set_s2debug_override(S2Debug::DISABLE);
  return polygon;
}

// Whether an odd number of the rings surround the point on a map.
bool IsInsideOnMap(const Shape& polygon, geo::Point point) {
  bool inside = false;
  for (const Shape& ring : polygon.parts) {
    for (size_t i = 1; i < ring.points.size(); ++i) {
      const geo::Point a = ring.points[i - 1];
      const geo::Point b = ring.points[i];
      if ((a.longitude < point.longitude) == (b.longitude < point.longitude)) continue;
      const double share = (point.longitude - a.longitude) / (b.longitude - a.longitude);
      inside ^= a.latitude + share * (b.latitude - a.latitude) < point.latitude;
    }
  }
  return inside;
}

bool ReachesBothEdgesOfMap(const Shape& ring) {
  const auto reaches = [&](double edge) {
    return std::ranges::count(ring.points, edge, &geo::Point::longitude) > 0;
  };
  return reaches(180) && reaches(-180);
}

// What an odd number of rings surround. With geodesic edges, the far side of the globe is taken to be
// outside.
std::unique_ptr<S2Polygon> RepairPolygon(const Shape& shape, bool planar) {
  auto polygon = EmptyPolygon();
  Watchdog watchdog;
  S2WindingOperation::Options options;
  options.set_memory_tracker(&watchdog);
  S2WindingOperation operation(std::make_unique<s2builderutil::S2PolygonLayer>(polygon.get()), options);
  S2Point middle(1e-9, 0, 0);
  for (const Shape& ring : shape.parts) {
    const Path path = ReadRing(ring, planar);
    for (const S2Point& vertex : path) middle += vertex;
    operation.AddLoop(path);
  }
  S2Error error;
  constexpr geo::Point kFarFromAnyEdge{-123.456789, 88.7654321};
  operation.Build(planar ? ToVector(kFarFromAnyEdge) : -middle.Normalize(),
                  planar && IsInsideOnMap(shape, kFarFromAnyEdge) ? 1 : 0,
                  S2WindingOperation::WindingRule::ODD, &error);
  Check(error);
  return polygon;
}

std::unique_ptr<S2Polygon> ReadPolygon(const Shape& shape, const geo::Reading& reading) {
  S2Error error;
  std::vector<std::unique_ptr<S2Loop>> loops;
  for (const Shape& ring : shape.parts) {
    const bool is_globe = ring.points.empty() || (reading.planar && std::abs(AreaOnMap(ring)) >= 360 * 180);
    const Path path = is_globe ? S2Loop::kFull() : ReadRing(ring, reading.planar);
    if (path.size() < 3 && !is_globe) {
      error.Init(S2Error::LOOP_NOT_ENOUGH_VERTICES, "a loop should have at least 3 unique vertices");
      break;
    }
    S2Loop& loop = *loops.emplace_back(std::make_unique<S2Loop>(path, S2Debug::DISABLE));
    if (loop.FindValidationError(&error)) break;
    if (reading.oriented || is_globe) continue;
    if (reading.planar ? AreaOnMap(ring) < 0 : !loop.IsNormalized()) loop.Invert();
  }
  auto polygon = EmptyPolygon();
  if (error.ok()) {
    reading.oriented ? polygon->InitOriented(std::move(loops)) : polygon->InitNested(std::move(loops));
    if (!polygon->FindValidationError(&error)) return polygon;
  }
  if (reading.planar && std::ranges::any_of(shape.parts, ReachesBothEdgesOfMap)) {
    // A band round the world touches itself on the globe. It is valid if a narrower one is.
    Shape narrower = shape;
    for (Shape& ring : narrower.parts) {
      for (geo::Point& point : ring.points) point.longitude *= 0.999;
    }
    ReadPolygon(narrower, reading);
  } else if (!reading.make_valid) {
    host.fail("Invalid polygon loop: " + error.text());
  }
  return RepairPolygon(shape, reading.planar);
}

// Halves at a time, so that each vertex takes part in few unions.
Geometry Unite(std::span<Geometry> parts) {
  if (parts.size() == 1) return std::move(parts[0]);
  const Geometry first = Unite(parts.first(parts.size() / 2));
  const Geometry second = Unite(parts.subspan(parts.size() / 2));
  return Combine(UNION, *first.Index(), *second.Index());
}

std::vector<std::unique_ptr<S2Builder::Layer>> LayersInto(Geometry& out) {
  using namespace s2builderutil;
  S2PolylineVectorLayer::Options lines;
  lines.set_edge_type(S2Builder::EdgeType::UNDIRECTED);
  lines.set_polyline_type(S2Builder::Graph::PolylineType::WALK);
  lines.set_duplicate_edges(S2Builder::GraphOptions::DuplicateEdges::MERGE);
  std::vector<std::unique_ptr<S2Builder::Layer>> layers;
  layers.push_back(std::make_unique<S2PointVectorLayer>(&out.points));
  layers.push_back(std::make_unique<S2PolylineVectorLayer>(&out.lines, lines));
  layers.push_back(std::make_unique<S2PolygonLayer>(out.polygon.get()));
  return NormalizeClosedSet(std::move(layers));
}

template <size_t kCount>
std::array<Geometry, kCount> SnapAll(const std::array<const S2ShapeIndex*, kCount>& indexes,
                                     const S2Builder::SnapFunction& snap, bool simplify) {
  Watchdog watchdog;
  S2Builder::Options options(snap);
  options.set_simplify_edge_chains(simplify);
  options.set_idempotent(false);
  options.set_memory_tracker(&watchdog);
  S2Builder builder(options);
  std::array<Geometry, kCount> out;
  for (size_t i = 0; i < kCount; ++i) {
    auto layers = LayersInto(out[i]);
    for (int dimension = 0; dimension <= 2; ++dimension) {
      builder.StartLayer(std::move(layers[dimension]));
      bool is_full = false;
      for (const S2Shape* shape : *indexes[i]) {
        if (shape->dimension() == dimension) builder.AddShape(*shape);
        is_full |= shape->is_full();
      }
      builder.AddIsFullPolygonPredicate(S2Builder::IsFullPolygon(is_full));
    }
  }
  S2Error error;
  builder.Build(&error);
  Check(error);
  return out;
}

Geometry CombineExactly(S2BooleanOperation::OpType type, const S2ShapeIndex& a, const S2ShapeIndex& b) {
  Watchdog watchdog;
  S2BooleanOperation::Options options = ClosedSets();
  options.set_memory_tracker(&watchdog);
  Geometry out;
  S2Error error;
  S2BooleanOperation(type, LayersInto(out), options).Build(a, b, &error);
  Check(error);
  return out;
}

Shape RingShape(const S2Loop& loop, const Origins& origins) {
  Shape ring{ShapeKind::kLine};
  for (int i = 0; i <= loop.num_vertices() && !loop.is_full(); ++i)
    ring.points.push_back(origins.Find(loop.oriented_vertex(i)));
  return ring;
}

}  // namespace

void Check(const S2Error& error) {
  if (error.code() == S2Error::RESOURCE_EXHAUSTED)
    host.fail("The geography is too complex: it needs too much memory");
  if (!error.ok()) host.fail("Invalid geography: " + error.text());
}

void CheckCancelled() {
  if (host.cancelled()) host.fail("cancelled");
}

S2EdgeTessellator Tessellator() {
  static const S2::PlateCarreeProjection map(180);
  return {&map, S1Angle::Radians(10 / kEarthRadius)};
}

void CheckTessellated(size_t vertices) {
  CheckCancelled();
  if (vertices > limits::kGeographyVertices) {
    host.fail("A geography would have more than " + std::to_string(limits::kGeographyVertices) + " vertices");
  }
}

Watchdog::Watchdog() {
  // Limit: memory of one operation on geographies
  constexpr int64_t kOperationBytes = 1024 * limits::kMiB;
  constexpr int64_t kBytesBetweenLooks = 16'384;
  set_limit_bytes(kOperationBytes);
  set_periodic_callback(kBytesBetweenLooks, [this] {
    if (host.cancelled()) SetError(S2Error::CANCELLED, "cancelled");
  });
}

S2Point ToVector(geo::Point point) {
  // One vector for each place, though a pole or the antimeridian has several spellings.
  if (std::abs(point.latitude) == 90) return {0, 0, point.latitude / 90};
  return S2LatLng::FromDegrees(point.latitude, point.longitude == -180 ? 180 : point.longitude).ToPoint();
}

std::vector<S2Point> ToVectors(std::span<const geo::Point> points) {
  std::vector<S2Point> vectors(points.size());
  std::ranges::transform(points, vectors.begin(), ToVector);
  return vectors;
}

geo::Point ToPoint(const S2Point& vector) {
  const S2LatLng place(vector);
  return {place.lng().degrees(), place.lat().degrees()};
}

double Tidy(double degrees) {
  const double round = std::round(degrees * 1e9) / 1e9;
  return std::abs(round - degrees) < 1e-13 ? round + 0.0 : degrees;
}

void Origins::Add(const Shape& shape) {
  for (const geo::Point& point : shape.points) points_.emplace(ToVector(point), point);
  for (const Shape& part : shape.parts) Add(part);
}

geo::Point Origins::Find(const S2Point& vector) const {
  if (const auto found = points_.find(vector); found != points_.end()) return found->second;
  const geo::Point point = ToPoint(vector);
  return {Tidy(point.longitude), Tidy(point.latitude)};
}

Geometry Geometry::Of(const Shape& shape) {
  Geometry geometry;
  std::vector<std::unique_ptr<S2Loop>> loops;
  for (const Shape* simple : geo::SimpleShapes(shape)) {
    if (simple->kind == ShapeKind::kPoint) geometry.points.push_back(ToVector(simple->points[0]));
    if (simple->kind == ShapeKind::kLine) {
      geometry.lines.push_back(std::make_unique<S2Polyline>(ToVectors(simple->points), S2Debug::DISABLE));
    }
    for (const Shape& ring : simple->parts)
      loops.push_back(std::make_unique<S2Loop>(ReadRing(ring, false), S2Debug::DISABLE));
  }
  geometry.polygon = EmptyPolygon();
  if (!loops.empty()) geometry.polygon->InitOriented(std::move(loops));
  return geometry;
}

Geometry Geometry::Read(const Shape& shape, const geo::Reading& reading) {
  if (reading.planar) CheckPlanarSize(shape, 0);
  Geometry points;
  Geometry lines;
  std::vector<Geometry> parts;
  for (const Shape* simple : geo::SimpleShapes(shape)) {
    CheckCancelled();
    if (simple->kind == ShapeKind::kPolygon) {
      parts.push_back({.polygon = ReadPolygon(*simple, reading)});
    } else if (const Path path = ReadPath(*simple, reading.planar); path.size() == 1) {
      points.points.push_back(path[0]);
    } else {
      S2Error error;
      lines.lines.emplace_back(std::make_unique<S2Polyline>(path, S2Debug::DISABLE))
          ->FindValidationError(&error);
      Check(error);
    }
  }
  std::ranges::sort(points.points, {},
                    [](const S2Point& point) { return std::pair(S2CellId(point), point); });
  points.points.erase(std::unique(points.points.begin(), points.points.end()), points.points.end());
  if (lines.lines.size() > 1) lines = Combine(UNION, *lines.Index(), MutableS2ShapeIndex());
  if (!lines.lines.empty()) parts.push_back(std::move(lines));
  if (!points.points.empty() || parts.empty()) parts.push_back(std::move(points));
  return Unite(parts);
}

std::unique_ptr<MutableS2ShapeIndex> Geometry::Index() const {
  auto index = std::make_unique<MutableS2ShapeIndex>();
  if (!points.empty()) index->Add(std::make_unique<S2PointVectorShape>(points));
  for (const auto& line : lines) index->Add(std::make_unique<S2Polyline::Shape>(line.get()));
  if (!polygon->is_empty()) index->Add(std::make_unique<S2Polygon::Shape>(polygon.get()));
  return index;
}

Shape Geometry::ToShape(const Origins& origins) const {
  std::vector<Shape> simple;
  simple.reserve(points.size() + lines.size());
  for (const S2Point& point : points) simple.push_back({ShapeKind::kPoint, {origins.Find(point)}});
  for (const auto& line : lines) {
    Shape& shape = simple.emplace_back(Shape{ShapeKind::kLine});
    for (const S2Point& vertex : line->vertices_span()) shape.points.push_back(origins.Find(vertex));
  }
  std::vector<size_t> shape_of_loop(polygon->num_loops());
  for (int i = 0; i < polygon->num_loops(); ++i) {
    const S2Loop& loop = *polygon->loop(i);
    if (!loop.is_hole()) simple.push_back({ShapeKind::kPolygon});
    shape_of_loop[i] = loop.is_hole() ? shape_of_loop[polygon->GetParent(i)] : simple.size() - 1;
    simple[shape_of_loop[i]].parts.push_back(RingShape(loop, origins));
  }
  return geo::Gather(std::move(simple));
}

S2BooleanOperation::Options ClosedSets() {
  S2BooleanOperation::Options options;
  options.set_polygon_model(S2BooleanOperation::PolygonModel::CLOSED);
  options.set_polyline_model(S2BooleanOperation::PolylineModel::CLOSED);
  return options;
}

Geometry Combine(S2BooleanOperation::OpType type, const S2ShapeIndex& a, const S2ShapeIndex& b) {
  if (!Grazes(a, b)) return CombineExactly(type, a, b);
  const auto [first, second] = SnapTogether(a, b);
  return CombineExactly(type, *first.Index(), *second.Index());
}

Geometry Snap(const S2ShapeIndex& index, const S2Builder::SnapFunction& snap, bool simplify) {
  return std::move(SnapAll<1>({&index}, snap, simplify)[0]);
}

bool Grazes(const S2ShapeIndex& a, const S2ShapeIndex& b) {
  const int few = std::min(s2shapeutil::CountEdgesUpTo(a, 1'000), s2shapeutil::CountEdgesUpTo(b, 1'000));
  const bool a_is_smaller = s2shapeutil::CountEdgesUpTo(a, few + 1) <= few;
  S2ClosestEdgeQuery query(a_is_smaller ? &b : &a);
  query.mutable_options()->set_include_interiors(false);
  query.mutable_options()->set_max_distance(kSnapRadius);
  const auto lies_on = [](const S2Point& vertex, const S2Shape::Edge& edge) {
    return vertex != edge.v0 && vertex != edge.v1 &&
           S2::IsDistanceLess(vertex, edge.v0, edge.v1, S1ChordAngle(kSnapRadius));
  };
  for (const S2Shape* shape : a_is_smaller ? a : b) {
    for (int i = 0; i < shape->num_edges(); ++i) {
      CheckCancelled();
      const S2Shape::Edge edge = shape->edge(i);
      S2ClosestEdgeQuery::EdgeTarget target(edge.v0, edge.v1);
      for (const S2ClosestEdgeQuery::Result& result : query.FindClosestEdges(&target)) {
        const S2Shape::Edge near = query.GetEdge(result);
        if (lies_on(edge.v0, near) || lies_on(edge.v1, near) || lies_on(near.v0, edge) ||
            lies_on(near.v1, edge))
          return true;
      }
    }
  }
  return false;
}

std::array<Geometry, 2> SnapTogether(const S2ShapeIndex& a, const S2ShapeIndex& b) {
  return SnapAll<2>({&a, &b}, s2builderutil::IdentitySnapFunction(kSnapRadius), /*simplify=*/false);
}

}  // namespace nq::s2_module
