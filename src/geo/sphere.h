#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "geo/shape.h"

// Geometry on the sphere, where edges are geodesics. src/s2_module/ implements it, as a module that is loaded
// on first use: S2 needs another Abseil than the program's. Lengths are in metres. Shapes that go in and come
// out are normal (see Normalize), unless said otherwise. Thread-safe; throws QueryError.
namespace nq::geo {

// A box whose west may be east of its east: it then crosses the antimeridian.
struct Box {
  double west;
  double south;
  double east;
  double north;
};

struct BufferOptions {
  enum class Side { kLeft, kRight, kBoth };

  double radius = 0;
  double segments_per_quarter = 0;  // or else:
  double tolerance = 0;
  bool flat_ends = false;
  Side side = Side::kBoth;
};

enum class Relation { kIntersects, kInteriorsIntersect, kCovers };
enum class Overlay { kUnion, kIntersection, kDifference };

// A shape that is indexed for queries.
class Region {
 public:
  virtual ~Region() = default;

  virtual double Area() const = 0;
  virtual bool Relates(Relation relation, const Region& other) const = 0;
  virtual bool Intersects(const Box& box) const = 0;
  virtual Shape Combine(Overlay overlay, const Region& other) const = 0;
  virtual Shape ConvexHull() const = 0;
  virtual Shape Buffer(const BufferOptions& options) const = 0;
  virtual Shape Simplify(double tolerance) const = 0;
  // To multiples of 10^-decimals degrees.
  virtual Shape SnapToGrid(int decimals) const = 0;
  virtual std::vector<int64_t> Covering(int min_level, int max_level, int max_cells, double buffer) const = 0;

  // For the rest, no region may be empty.
  virtual Box Bounds() const = 0;
  // As Sphere::CellsAround, and far quicker than Covering.
  virtual std::vector<int64_t> CellsAround(double distance) const = 0;
  virtual double Distance(const Region& other) const = 0;
  virtual double MaxDistance(const Region& other) const = 0;
  virtual double DirectedHausdorffDistance(const Region& other) const = 0;
  virtual Point ClosestPoint(const Region& other) const = 0;
};

class Sphere {
 public:
  virtual ~Sphere() = default;

  // Takes any shape.
  virtual Shape Normalize(const Shape& shape, const Reading& reading) const = 0;
  virtual std::unique_ptr<Region> Index(const Shape& shape) const = 0;
  // With enough vertices that straight lines on a map are within 10 metres of the edges. What crosses the
  // antimeridian is cut into its eastern and western parts, so the result is not normal.
  virtual Shape Flatten(const Shape& shape) const = 0;
  // Of the highest dimension among the shapes. Nothing if they are empty; any point if they balance out.
  virtual std::optional<Point> Centroid(std::span<const Shape> shapes) const = 0;

  // The point as it reads after being held as a unit vector.
  virtual Point ThroughUnitVector(Point point) const = 0;
  virtual int64_t CellId(Point point, int level) const = 0;
  // A few cells, none inside another, that hold all that is within that distance of the point.
  virtual std::vector<int64_t> CellsAround(Point point, double distance) const = 0;
  virtual double Distance(Point a, Point b) const = 0;
  virtual double Length(std::span<const Point> line) const = 0;
  // The part of a line between two fractions of its length: one point, if they are equal.
  virtual std::vector<Point> Slice(std::span<const Point> line, double from, double to) const = 0;
  // The fraction of the line's length at which it is nearest to the point.
  virtual double Locate(std::span<const Point> line, Point point) const = 0;
};

const Sphere& TheSphere();

// What the module needs of the program.
struct Host {
  // Throws: for a user's mistake, or because the work is cancelled.
  void (*fail)(const std::string& message);
  bool (*cancelled)();
};
// What the module exports, as "nearquery_sphere".
using SphereFactory = const Sphere* (*)(const Host& host);

}  // namespace nq::geo
