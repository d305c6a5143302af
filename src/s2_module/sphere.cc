#include "geo/sphere.h"

#include <s2/s2buffer_operation.h>
#include <s2/s2builderutil_s2polygon_layer.h>
#include <s2/s2builderutil_snap_functions.h>
#include <s2/s2closest_edge_query.h>
#include <s2/s2contains_point_query.h>
#include <s2/s2convex_hull_query.h>
#include <s2/s2edge_distances.h>
#include <s2/s2furthest_edge_query.h>

#include <s2/s2polyline_measures.h>
#include <s2/s2region_coverer.h>
#include <s2/s2shape_index_buffered_region.h>

#include <algorithm>

#include "base/limits.h"
#include "s2_module/cancellable.h"
#include "s2_module/flatten.h"
#include "s2_module/geometry.h"

namespace nq::s2_module {
namespace {

using geo::Point;
using geo::Shape;
using geo::ShapeKind;

constexpr int kFinestJoinLevel = 22;  // about two metres wide

std::vector<int64_t> IdsOf(const S2CellUnion& cells) {
  std::vector<int64_t> ids;
  for (const S2CellId cell : cells) ids.push_back(static_cast<int64_t>(cell.id()));
  return ids;
}

S2LatLngRect BoundsOf(const Geometry& geometry) {
  S2LatLngRect bounds = geometry.polygon->GetRectBound();
  for (const S2Point& point : geometry.points) bounds.AddPoint(point);
  for (const auto& line : geometry.lines) bounds = bounds.Union(line->GetRectBound());
  return bounds;
}

double Metres(S1ChordAngle angle) { return angle.ToAngle().radians() * kEarthRadius; }
S1Angle Angle(double metres) { return S1Angle::Radians(metres / kEarthRadius); }

bool AreApart(const S2Point& a, const S2Point& b) { return S1Angle(a, b) > kSnapRadius; }

bool RelatesExactly(geo::Relation relation, const S2ShapeIndex& a, const S2ShapeIndex& b) {
  S2BooleanOperation::Options options = ClosedSets();
  if (relation == geo::Relation::kCovers) return S2BooleanOperation::Contains(a, b, options);
  if (relation == geo::Relation::kInteriorsIntersect) {
    options.set_polygon_model(S2BooleanOperation::PolygonModel::OPEN);
    options.set_polyline_model(S2BooleanOperation::PolylineModel::OPEN);
    options.set_polyline_loops_have_boundaries(false);
  }
  return S2BooleanOperation::Intersects(a, b, options);
}

class IndexedRegion final : public geo::Region {
 public:
  explicit IndexedRegion(const Shape& shape)
      : shape_(shape), geometry_(Geometry::Of(shape)), index_(geometry_.Index()) {}

  double Area() const override { return geometry_.polygon->GetArea() * kEarthRadius * kEarthRadius; }

  bool Relates(geo::Relation relation, const Region& region) const override {
    const IndexedRegion& other = Of(region);
    const bool open = relation == geo::Relation::kInteriorsIntersect;
    // The usual join, of a point and an area, needs no overlay.
    if (other.shape_.kind == ShapeKind::kPoint && geometry_.points.empty() && geometry_.lines.empty()) {
      if (Grazes(*other.index_, *index_)) return !open;
      return MakeS2ContainsPointQuery(index_.get(), S2ContainsPointQueryOptions(open ? S2VertexModel::OPEN
                                                                                     : S2VertexModel::CLOSED))
          .Contains(other.geometry_.points[0]);
    }
    if (!Grazes(*index_, *other.index_)) return RelatesExactly(relation, *index_, *other.index_);
    const auto [mine, theirs] = SnapTogether(*index_, *other.index_);
    return RelatesExactly(relation, *mine.Index(), *theirs.Index());
  }

  bool Intersects(const geo::Box& box) const override {
    const S2LatLngRect rectangle(S2LatLng::FromDegrees(box.south, box.west),
                                 S2LatLng::FromDegrees(box.north, box.east));
    // Converting to a vector and back may move a point on the box's edge off it.
    const S2LatLngRect padded = rectangle.Expanded(S2LatLng::FromRadians(1e-15, 1e-15)).PolarClosure();
    for (const S2Shape* shape : *index_) {
      for (int i = 0; i < shape->num_edges(); ++i) {
        const S2Shape::Edge edge = shape->edge(i);
        if (padded.Contains(edge.v0) || (edge.v0 != edge.v1 && padded.BoundaryIntersects(edge.v0, edge.v1)))
          return true;
      }
    }
    return geometry_.polygon->Contains(rectangle.GetCenter().ToPoint());
  }

  Shape Combine(geo::Overlay overlay, const Region& region) const override {
    using enum S2BooleanOperation::OpType;
    const auto type = overlay == geo::Overlay::kUnion          ? UNION
                      : overlay == geo::Overlay::kIntersection ? INTERSECTION
                                                               : DIFFERENCE;
    Origins origins = OwnOrigins();
    origins.Add(Of(region).shape_);
    return s2_module::Combine(type, *index_, *Of(region).index_).ToShape(origins);
  }

  Shape ConvexHull() const override {
    const std::vector<S2Point> vertices = Vertices();
    if (geo::CountVertices(shape_) <= 1) return shape_;
    // S2 gives a sliver where the hull is a line.
    const auto farthest = [&](const S2Point& from) {
      return *std::ranges::max_element(vertices, {}, [&](const S2Point& to) { return (to - from).Norm2(); });
    };
    const S2Point end = farthest(vertices[0]);
    const S2Point start = farthest(end);
    Geometry hull;
    if (start != -end && std::ranges::none_of(vertices, [&](const S2Point& at) {
          return AreApart(at, S2::Project(at, start, end));
        })) {
      hull.lines.push_back(std::make_unique<S2Polyline>(std::vector{start, end}, S2Debug::DISABLE));
    } else {
      S2ConvexHullQuery query;
      for (const S2Point& point : geometry_.points) query.AddPoint(point);
      for (const auto& line : geometry_.lines) query.AddPolyline(*line);
      query.AddPolygon(*geometry_.polygon);
      hull.polygon->Init(query.GetConvexHull());
    }
    return hull.ToShape(OwnOrigins());
  }

  Shape Buffer(const geo::BufferOptions& wanted) const override {
    using Options = S2BufferOperation::Options;
    Options options(Angle(wanted.radius));
    if (wanted.tolerance > 0) {
      options.set_error_fraction(
          std::clamp(wanted.tolerance / std::abs(wanted.radius), Options::kMinErrorFraction, 1.0));
    } else {
      options.set_circle_segments(
          std::clamp(wanted.segments_per_quarter * 4, 2.0, Options::kMaxCircleSegments));
    }
    Watchdog watchdog;
    options.set_memory_tracker(&watchdog);
    if (wanted.flat_ends) options.set_end_cap_style(S2BufferOperation::EndCapStyle::FLAT);
    options.set_polyline_side(static_cast<S2BufferOperation::PolylineSide>(wanted.side));
    Geometry out;
    S2BufferOperation operation(std::make_unique<s2builderutil::S2PolygonLayer>(out.polygon.get()), options);
    operation.AddShapeIndex(*index_);
    S2Error error;
    operation.Build(&error);
    Check(error);
    return out.ToShape(OwnOrigins());
  }

  Shape Simplify(double tolerance) const override {
    const s2builderutil::IdentitySnapFunction snap(
        std::min(Angle(tolerance), S2Builder::SnapFunction::kMaxSnapRadius()));
    return Snap(*index_, snap, /*simplify=*/true).ToShape(OwnOrigins());
  }

  Shape SnapToGrid(int decimals) const override {
    return Snap(*index_, s2builderutil::IntLatLngSnapFunction(decimals), /*simplify=*/false).ToShape({});
  }

  std::vector<int64_t> Covering(int min_level, int max_level, int max_cells, double buffer) const override {
    const S2ShapeIndexBufferedRegion buffered(index_.get(), Angle(buffer));
    const CancellableRegion region(buffered);
    S2RegionCoverer::Options options;
    options.set_max_level(max_level);
    options.set_max_cells(max_cells);
    // How many cells min_level would make of it is known before any is made.
    double cells_needed = 0;
    for (const S2CellId cell : S2RegionCoverer(options).GetCovering(region))
      cells_needed += std::pow(4, std::max(0, min_level - cell.level()));
    if (cells_needed > limits::kGeographyVertices)
      host.fail("S2_COVERINGCELLIDS would give too many cells; lower min_level");
    options.set_min_level(min_level);
    return IdsOf(S2RegionCoverer(options).GetCovering(region));
  }

  std::vector<int64_t> CellsAround(double distance) const override {
    S2RegionCoverer::Options options;
    options.set_max_level(kFinestJoinLevel);
    options.set_max_cells(4);
    return IdsOf(
        S2RegionCoverer(options).GetCovering(BoundsOf(geometry_).ExpandedByDistance(Angle(distance))));
  }

  geo::Box Bounds() const override {
    const S2LatLngRect bounds = BoundsOf(geometry_);
    return {Tidy(bounds.lng_lo().degrees()), Tidy(bounds.lat_lo().degrees()), Tidy(bounds.lng_hi().degrees()),
            Tidy(bounds.lat_hi().degrees())};
  }

  double Distance(const Region& other) const override {
    CancellableTarget<S2ClosestEdgeQuery, S2MinDistance> target(*Of(other).index_);
    return Metres(S2ClosestEdgeQuery(index_.get()).GetDistance(&target));
  }

  double MaxDistance(const Region& other) const override {
    CancellableTarget<S2FurthestEdgeQuery, S2MaxDistance> target(*Of(other).index_);
    return Metres(S2FurthestEdgeQuery(index_.get()).GetDistance(&target));
  }

  double DirectedHausdorffDistance(const Region& other) const override {
    S2ClosestEdgeQuery query(Of(other).index_.get());
    S1ChordAngle farthest = S1ChordAngle::Zero();
    for (const S2Point& vertex : Vertices()) {
      CheckCancelled();
      S2ClosestEdgeQuery::PointTarget target(vertex);
      if (!query.IsDistanceLess(&target, farthest)) farthest = query.GetDistance(&target);
    }
    return Metres(farthest);
  }

  Point ClosestPoint(const Region& region) const override {
    const IndexedRegion& other = Of(region);
    const Shape shared = Combine(geo::Overlay::kIntersection, other);
    if (geo::CountVertices(shared) > 0) {
      const Shape& first = *geo::SimpleShapes(shared)[0];
      return (first.parts.empty() ? first : first.parts[0]).points[0];
    }
    if (geometry_.polygon->is_full()) return {0, 0};
    S2ClosestEdgeQuery mine(index_.get());
    S2ClosestEdgeQuery theirs(other.index_.get());
    mine.mutable_options()->set_include_interiors(false);
    theirs.mutable_options()->set_include_interiors(false);
    CancellableTarget<S2ClosestEdgeQuery, S2MinDistance> whole(*other.index_);
    const S2Shape::Edge near = mine.GetEdge(mine.FindClosestEdge(&whole));
    S2ClosestEdgeQuery::EdgeTarget edge(near.v0, near.v1);
    const S2Shape::Edge far = theirs.GetEdge(theirs.FindClosestEdge(&edge));
    return OwnOrigins().Find(S2::GetEdgePairClosestPoints(near.v0, near.v1, far.v0, far.v1).first);
  }

 private:
  static const IndexedRegion& Of(const Region& region) { return static_cast<const IndexedRegion&>(region); }

  Origins OwnOrigins() const {
    Origins origins;
    origins.Add(shape_);
    return origins;
  }

  std::vector<S2Point> Vertices() const {
    std::vector<S2Point> vertices;
    for (const S2Shape* shape : *index_) {
      for (int i = 0; i < shape->num_edges(); ++i)
        vertices.insert(vertices.end(), {shape->edge(i).v0, shape->edge(i).v1});
    }
    return vertices;
  }

  Shape shape_;
  Geometry geometry_;
  std::unique_ptr<MutableS2ShapeIndex> index_;
};

class S2Sphere final : public geo::Sphere {
 public:
  Shape Normalize(const Shape& shape, const geo::Reading& reading) const override {
    Origins origins;
    origins.Add(shape);
    return Geometry::Read(shape, reading).ToShape(origins);
  }

  std::unique_ptr<geo::Region> Index(const Shape& shape) const override {
    return std::make_unique<IndexedRegion>(shape);
  }

  Shape Flatten(const Shape& shape) const override { return s2_module::Flatten(shape); }

  std::optional<Point> Centroid(std::span<const Shape> shapes) const override {
    S2Point moments[3];
    int dimension = 0;
    for (const Shape& shape : shapes) {
      CheckCancelled();
      const Geometry geometry = Geometry::Of(shape);
      for (const S2Point& point : geometry.points) moments[0] += point;
      for (const auto& line : geometry.lines) moments[1] += line->GetCentroid();
      moments[2] += geometry.polygon->GetCentroid();
      dimension = std::max(dimension, !geometry.polygon->is_empty() ? 2 : !geometry.lines.empty() ? 1 : 0);
    }
    if (std::ranges::all_of(shapes, geo::IsEmpty)) return std::nullopt;
    if (moments[dimension].Norm2() == 0) return Point{0, 0};
    return Origins().Find(moments[dimension].Normalize());
  }

  Point ThroughUnitVector(Point point) const override {
    return ToPoint(S2LatLng::FromDegrees(point.latitude, point.longitude).ToPoint());
  }

  int64_t CellId(Point point, int level) const override {
    return static_cast<int64_t>(S2CellId(ToVector(point)).parent(level).id());
  }

  std::vector<int64_t> CellsAround(Point point, double distance) const override {
    const S2Point centre = ToVector(point);
    const S1ChordAngle radius(Angle(distance));
    std::vector<S2CellId> cells = {S2CellId(centre).parent(kFinestJoinLevel)};
    if (S2Cell(cells[0]).GetBoundaryDistance(centre) <= radius) {
      cells.clear();
      S2Cap(centre, radius).GetCellUnionBound(&cells);
    }
    return IdsOf(S2CellUnion(std::move(cells)));
  }

  double Distance(Point a, Point b) const override { return Metres(S1ChordAngle(ToVector(a), ToVector(b))); }

  double Length(std::span<const Point> line) const override {
    return S2::GetLength(ToVectors(line)).radians() * kEarthRadius;
  }

  std::vector<Point> Slice(std::span<const Point> line, double from, double to) const override {
    const S2Polyline polyline(ToVectors(line), S2Debug::DISABLE);
    int first = 0;
    int end = 0;
    std::vector<Point> out = {Origins().Find(polyline.GetSuffix(from, &first))};
    if (from == to) return out;
    const Point last = Origins().Find(polyline.GetSuffix(to, &end));
    out.insert(out.end(), line.begin() + first, line.begin() + end);
    if (out.back() != last) out.push_back(last);
    return out;
  }

  double Locate(std::span<const Point> line, Point point) const override {
    const S2Polyline polyline(ToVectors(line), S2Debug::DISABLE);
    int next = 0;
    const S2Point nearest = polyline.Project(ToVector(point), &next);
    return polyline.UnInterpolate(nearest, next);
  }
};

}  // namespace
}  // namespace nq::s2_module

extern "C" [[gnu::visibility("default")]] const nq::geo::Sphere* nearquery_sphere(const nq::geo::Host& host) {
  static const nq::s2_module::S2Sphere sphere;
  nq::s2_module::host = host;
  return &sphere;
}
