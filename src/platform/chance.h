#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

// The only sources of chance.
namespace nq {

// Unguessable, for ids and temporary names.
std::string RandomHex(size_t digits);

// Quick enough for every row, and not for secrets.
uint64_t RandomBits();

}  // namespace nq
