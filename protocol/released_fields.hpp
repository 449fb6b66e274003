// A structured binding must name every field of a struct, so a new field would break programs that unpack it.
// A struct that has grown since it was released lists its first fields with KERF_UNPACKS_AS, and unpacks as
// those.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#define KERF_UNPACKS_AS(...) \
  [[nodiscard]] auto released_fields() { return std::tie(__VA_ARGS__); }

namespace kerf {

template <typename Struct>
concept HasGrown = requires(Struct& value) { value.released_fields(); };

template <std::size_t Index, typename Value>
  requires HasGrown<std::remove_cvref_t<Value>>
auto&& get(Value&& value) {
  auto& field = std::get<Index>(const_cast<std::remove_cvref_t<Value>&>(value).released_fields());
  using Field = std::tuple_element_t<Index, std::remove_reference_t<Value>>;  // It is const if the value is.
  return static_cast<std::conditional_t<std::is_lvalue_reference_v<Value>, Field&, Field&&>>(field);
}

}  // namespace kerf

template <kerf::HasGrown Struct>
struct std::tuple_size<Struct> : std::tuple_size<decltype(std::declval<Struct&>().released_fields())> {};

template <std::size_t Index, kerf::HasGrown Struct>
struct std::tuple_element<Index, Struct> {
  using type = std::remove_reference_t<
      std::tuple_element_t<Index, decltype(std::declval<Struct&>().released_fields())>>;
};
