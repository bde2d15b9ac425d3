relation: site.media
description: One row for each file in the media library.
post_type: attachment
columns:
  mime_type:
    sql: (SELECT post_mime_type FROM {{posts}} WHERE ID = this.id)
    personal: false
    description: Such as image/png.
  has_alt_text:
    sql: |
      EXISTS (SELECT 1 FROM {{postmeta}}
              WHERE post_id = this.id AND meta_key = '_wp_attachment_image_alt' AND TRIM(meta_value) <> '')
    type: boolean
    description: Whether it has an alternative text.
  # People upload CVs and scans under their own names.
  title: { description: Its title. }
  file: { meta: _wp_attached_file, description: Its path in the uploads folder. }
links:
  author: { to: site.users, by: author_id, back: media }
  parent: { to: site.posts, by: parent_id, back: media }
