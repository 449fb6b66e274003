#include "server/tiled/properties.hpp"

#include "server/settings/setting.hpp"
#include "server/tiled/limits.hpp"
#include "server/tiled/report.hpp"

namespace kerf::tiled {
namespace {

// It recurses: a document's depth is bounded when it is read.
struct PropertyReader {
  const std::filesystem::path& folder;
  Properties& properties;

  void read_all(const Json& node, const std::string& prefix) {
    for (const Json& property : list_in(node, "properties")) {
      const std::string name = text_in(property, "name");
      within("property " + in_quotes(name), [&] { read_one(property, prefix + name); });
    }
  }

  void read_one(const Json& property, const std::string& name) {
    const std::string type = text_in(property, "type", "string");
    if (type == "int" || type == "float") {
      add(name, number_in(property, "value"));
    } else if (type == "object") {
      // Zero refers to nothing.
      if (const std::uint32_t id = whole_in(property, "value"); id != 0) add(name, id);
    } else if (type == "bool") {
      add(name, flag_in(property, "value"));
    } else if (type == "class") {
      // XML lists the members as properties; JSON has a table of their values.
      read_all(property, name + '.');
      const Json members = property.value("value", Json{});
      if (members.is_object()) add(name, members);
      if (list_in(property, "properties").empty() && (!members.is_object() || members.empty()))
        add(name, nullptr);
    } else {
      add(name, type == "list" ? Json{} : property.value("value", Json("")));
    }
  }

  void add(const std::string& name, const Json& value) {
    if (name.size() > kMaxTextBytes ||
        (value.is_string() && value.get_ref<const std::string&>().size() > kMaxTextBytes)) {
      throw ImportError{"it is longer than " + std::to_string(kMaxTextBytes) + " bytes"};
    }
    if (value.is_object()) {
      for (const auto& member : value.items()) add(name + '.' + member.key(), member.value());
      return;
    }
    properties[name == "color" ? "colour" : name] = {value.is_array() ? Json{} : value, folder};
    if (properties.size() > kMaxProperties)
      throw ImportError{"there are more than " + std::to_string(kMaxProperties) + " properties"};
  }
};

}  // namespace

void read_properties(const Json& node, const std::filesystem::path& folder, Properties& properties) {
  PropertyReader{folder, properties}.read_all(node, "");
}

std::size_t bytes_of(const Properties& properties) {
  std::size_t bytes = 0;
  for (const auto& [name, property] : properties) {
    bytes += sizeof property + name.size() + property.folder.native().size();
    if (property.value.is_string()) bytes += property.value.get_ref<const std::string&>().size();
  }
  return bytes;
}

}  // namespace kerf::tiled
