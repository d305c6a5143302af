#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "engine/vector.h"
#include "types/schema.h"

namespace nq::engine {

// Up to kCapacity rows, by column. May move between threads.
class Batch {
 public:
  static constexpr size_t kCapacity = 2048;

  // An empty batch, to be filled through writer() and set_rows().
  explicit Batch(const std::vector<Type>& types);
  // Takes over a chunk of the engine's.
  static Batch Adopt(void* chunk);

  size_t rows() const;
  void set_rows(size_t rows);
  size_t columns() const;
  VectorReader reader(size_t column) const;
  VectorWriter writer(size_t column);

  // Keeps memory alive for as long as the batch, for strings set with SetBorrowed.
  void Keep(std::shared_ptr<const void> memory) { kept_.push_back(std::move(memory)); }

 private:
  struct Destroy {
    void operator()(void* chunk) const;
  };
  Batch() = default;

  std::unique_ptr<void, Destroy> chunk_;
  std::vector<std::shared_ptr<const void>> kept_;
};

// A stream of rows. One thread at a time may use it, though not always the same one.
class BatchSource {
 public:
  virtual ~BatchSource() = default;
  virtual const Schema& schema() const = 0;
  // The next batch, never an empty one, or nothing at the end. Throws Error.
  virtual std::optional<Batch> Next() = 0;
};

// Where rows go. Nothing is visible before Commit(); a sink destroyed without it leaves no trace.
class BatchSink {
 public:
  virtual ~BatchSink() = default;
  virtual void Write(Batch batch) = 0;
  virtual void Commit() = 0;
};

// What keeps an INSERT's rows in order: the engine, or a source of several parts (see ScannedSource).
enum class RowOrder { kByEngine, kBySource };

// Writes all of the source to the sink, without committing, and returns the number of rows.
int64_t Pump(BatchSource& source, BatchSink& sink);

}  // namespace nq::engine
