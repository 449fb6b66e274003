<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" tiledversion="1.8.2" name="sheet" tilewidth="32" tileheight="32" spacing="3" margin="2" tilecount="6" columns="3" objectalignment="center">
 <image source="sheet.png" width="106" height="71"/>
 <tile id="4">
  <properties>
   <property name="bounce" type="float" value="0.7"/>
   <property name="density" type="float" value="2"/>
  </properties>
 </tile>
</tileset>
